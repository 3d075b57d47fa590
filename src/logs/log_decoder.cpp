#include "logs/log_decoder.h"

#include <array>

#include "base/encoding.h"
#include "base/error.h"
#include "base/format.h"

namespace stackmend {
namespace {

constexpr size_t k_gzip_magic_size = 2;
constexpr size_t k_sniffed_size = 8192;

void refuse_known_formats(const std::string& name, std::string_view start) {
  static constexpr std::pair<std::string_view, std::string_view> k_formats[] = {
      {"\177ELF", "a program or library; `stackmend check` examines those"},
      {"PK\3\4", "a zip archive; unpack the log first"},
      {"\x28\xB5\x2F\xFD", "packed with zstd; pipe it through zstdcat"},
      {"\3757zXZ", "packed with xz; pipe it through xzcat"},
      {"BZh91AY", "packed with bzip2; pipe it through bzcat"},
      {"\x89PNG", "a picture; paste the text instead"},
      {"\xFF\xD8\xFF", "a picture; paste the text instead"},
      {"%PDF-", "a PDF document; paste the text instead"}};
  for (const auto& [magic, what] : k_formats) {
    if (start.starts_with(magic)) throw InputError(compose("{} is not a log but {}", name, what));
  }
}

bool looks_binary(std::string_view start) {
  const auto is_odd = [](char c) { return c >= 0 && c < ' ' && (c < '\a' || c > '\r') && c != '\x1B'; };
  const auto odd = static_cast<size_t>(std::count_if(start.begin(), start.end(), is_odd));
  return odd > 4 && odd * 20 > start.size();
}

// UTF-16 without a mark shows in the zero half of its ASCII characters.
bool has_zero_halves(std::string_view start, size_t half) {
  std::array<size_t, 2> zeros{};
  for (size_t at = 0; at < start.size(); ++at) zeros[at % 2] += start[at] == 0 ? 1 : 0;
  return zeros[half] * 5 > start.size() && zeros[1 - half] * 2 < zeros[half];
}

}  // namespace

LogDecoder::LogDecoder(std::string name, Sink sink) : m_name(std::move(name)), m_sink(std::move(sink)) {}

bool LogDecoder::is_damaged() const { return m_inflater && !m_inflater->has_ended(); }

bool LogDecoder::feed(std::string_view bytes) {
  if (m_first_bytes.size() < k_gzip_magic_size) {
    m_first_bytes += bytes;
    if (m_first_bytes.size() < k_gzip_magic_size) return true;
    if (is_gzip(m_first_bytes)) m_inflater.emplace(Inflater::Wrapping::gzip);
    bytes = m_first_bytes;
  }
  if (!m_inflater) return take_unpacked(bytes);
  return m_inflater->feed(bytes, [this](std::string_view unpacked) { return take_unpacked(unpacked); });
}

void LogDecoder::finish() {
  if (m_first_bytes.size() < k_gzip_magic_size) m_pending = m_first_bytes;
  if (is_damaged() && m_encoding == Encoding::undecided && m_pending.empty()) {
    throw InputError(m_name + " is a damaged gzip file");
  }
  if (m_encoding == Encoding::undecided) decide();
}

bool LogDecoder::take_unpacked(std::string_view bytes) {
  if (m_encoding == Encoding::bytes) return pass_on(bytes);
  m_pending += bytes;
  if (m_encoding != Encoding::undecided) return pass_on(convert_utf16());
  return m_pending.size() < k_sniffed_size || decide();
}

bool LogDecoder::decide() {
  const std::string_view start = std::string_view(m_pending).substr(0, k_sniffed_size);
  refuse_known_formats(m_name, start);
  m_encoding = start.starts_with("\xFF\xFE") || has_zero_halves(start, 1)   ? Encoding::utf16_little
               : start.starts_with("\xFE\xFF") || has_zero_halves(start, 0) ? Encoding::utf16_big
                                                                            : Encoding::bytes;
  const std::string converted = m_encoding == Encoding::bytes ? m_pending : convert_utf16();
  std::string_view text = converted;
  if (text.starts_with("\uFEFF")) text.remove_prefix(3);
  const std::string_view sniffed = text.substr(0, k_sniffed_size);
  if (looks_binary(sniffed)) throw InputError(m_name + " is not a log: it holds binary data");
  m_lines_end_in_return = text.size() < k_sniffed_size && !contains(sniffed, "\n");
  return pass_on(text);
}

std::string LogDecoder::convert_utf16() {
  const size_t high = m_encoding == Encoding::utf16_big ? 0 : 1;
  size_t whole = m_pending.size() / 2 * 2;
  // The first half of a surrogate pair waits for its second.
  if (whole > 0 && (static_cast<unsigned char>(m_pending[whole - 2 + high]) & 0xFC) == 0xD8) whole -= 2;
  std::string text = decode_text((high == 0 ? "\xFE\xFF" : "\xFF\xFE") + m_pending.substr(0, whole));
  m_pending.erase(0, whole);
  return text;
}

bool LogDecoder::pass_on(std::string_view text) {
  return m_lines_end_in_return ? m_sink(replace_all(text, "\r", "\n")) : m_sink(text);
}

}  // namespace stackmend
