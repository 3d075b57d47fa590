#include "repair/file_list.h"

#include <charconv>

#include "base/format.h"

namespace stackmend {
namespace {

constexpr std::string_view k_kind_letters = "-fdls";
constexpr size_t k_fields_of_facts = 8;

template <typename Number>
bool read_field(std::string_view text, Number& number, int base = 10) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, base);
  return error == std::errc() && end == text.data() + text.size();
}

bool read_escaped(std::string_view text, std::string& result) {
  for (size_t i = 0; i < text.size(); ++i) {
    auto byte = static_cast<unsigned char>(text[i]);
    if (byte == '%') {
      if (i + 2 >= text.size() || !read_field(text.substr(i + 1, 2), byte, 16)) return false;
      i += 2;
    }
    if (byte == 0) return false;
    result += static_cast<char>(byte);
  }
  return true;
}

std::string fields_of(const FileFacts& facts) {
  return compose("{}\t{:o}\t{}\t{}\t{}\t{}\t{}\t{}", k_kind_letters[static_cast<size_t>(facts.kind)],
                 facts.mode, facts.owner, facts.group, facts.size, facts.written, facts.number,
                 with_escapes(facts.link_target));
}

bool read_facts(const std::string_view* fields, FileFacts& facts) {
  const size_t kind = k_kind_letters.find(fields[0]);
  if (fields[0].size() != 1 || kind == std::string_view::npos) return false;
  facts.kind = static_cast<FileFacts::Kind>(kind);
  return read_field(fields[1], facts.mode, 8) && read_field(fields[2], facts.owner) &&
         read_field(fields[3], facts.group) && read_field(fields[4], facts.size) &&
         read_field(fields[5], facts.written) && read_field(fields[6], facts.number) &&
         read_escaped(fields[7], facts.link_target);
}

}  // namespace

bool stays_inside(std::string_view path) {
  const std::vector<std::string_view> parts = split(path, '/');
  return std::none_of(parts.begin(), parts.end(), [](std::string_view part) {
    return is_one_of(part, {"", ".", ".."});
  });
}

std::string with_escapes(std::string_view text) {
  std::string result;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    if (byte < ' ' || byte > '~' || c == '%') {
      result += compose("%{:02X}", byte);
    } else {
      result += c;
    }
  }
  return result;
}

std::string format_file_rows(const FileRows& rows) {
  std::string text;
  for (const FileRow& row : rows) {
    text += compose("{}\t{}\t{}\t{}\t{}\n", with_escapes(row.path), row.slot, fields_of(row.before),
                    fields_of(row.after), row.checksum);
  }
  return text + "end\n";
}

std::optional<FileRows> parse_file_rows(std::string_view text) {
  FileRows rows;
  for (const std::string_view line : split_lines(text)) {
    if (line == "end") return rows;
    const std::vector<std::string_view> fields = split(line, '\t');
    FileRow& row = rows.emplace_back();
    if (fields.size() != 3 + 2 * k_fields_of_facts || !read_escaped(fields[0], row.path) ||
        !stays_inside(row.path) || !read_field(fields[1], row.slot) || !read_facts(&fields[2], row.before) ||
        !read_facts(&fields[2 + k_fields_of_facts], row.after) || !read_field(fields.back(), row.checksum)) {
      break;
    }
  }
  return std::nullopt;
}

}  // namespace stackmend
