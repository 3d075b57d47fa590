#include "formats/zip.h"

#include <utility>

#include "base/bytes.h"
#include "base/format.h"
#include "formats/inflate.h"

namespace stackmend {
namespace {

constexpr uint64_t k_end_record_size = 22;
constexpr uint64_t k_zip64_locator_size = 20;
constexpr uint64_t k_zip64_record_size = 56;
constexpr uint64_t k_directory_entry_size = 46;
constexpr uint64_t k_local_header_size = 30;
constexpr uint64_t k_longest_zip_field = 0xffff;
constexpr uint32_t k_see_zip64 = 0xffffffff;
enum : uint16_t { k_stored = 0, k_deflated = 8 };

// Only the numbers that did not fit are in the extra field, in this order.
void widen_by_zip64(ZipMember& member, const ByteReader& extra) {
  for (uint64_t field = 0; extra.has(field, 4); field += 4 + extra.u16(field + 2)) {
    if (extra.u16(field) != 1) continue;
    uint64_t at = field + 4;
    for (uint64_t* number : {&member.size, &member.packed_size, &member.offset}) {
      if (*number != k_see_zip64 || !extra.has(at, 8)) continue;
      *number = extra.u64(at);
      at += 8;
    }
  }
}

}  // namespace

uint64_t largest_unpacked_size(uint64_t packed_size) {
  // Real packages shrink to a tenth or so, and deflate's limit is a thousandth.
  constexpr uint64_t k_ratio = 100;
  constexpr uint64_t k_always_fine = uint64_t{256} << 20;
  constexpr uint64_t k_never_fine = uint64_t{32} << 30;
  return std::clamp(std::min(packed_size, k_never_fine) * k_ratio, k_always_fine, k_never_fine);
}

bool leaves_its_directory(std::string_view name) {
  const std::string path = replace_all(name, "\\", "/");
  return path.starts_with('/') || (path.size() > 1 && path[1] == ':') || includes(path, '\0') ||
         includes(split(path, '/'), "..");
}

ZipArchive::ZipArchive(std::shared_ptr<const ByteSource> source, std::string name)
    : m_source(std::move(source)), m_name(std::move(name)) {
  const Directory directory = locate_directory();
  read_directory(directory);
  measure_members(directory.offset);
  std::stable_sort(m_members.begin(), m_members.end(),
                   [](const ZipMember& left, const ZipMember& right) { return left.name < right.name; });
}

void ZipArchive::refuse(const std::string& why) const { throw ArchiveError(m_name + " " + why); }

ZipArchive::Directory ZipArchive::locate_directory() const {
  constexpr uint64_t k_records = k_end_record_size + k_zip64_locator_size;
  const uint64_t size = m_source->size();
  // Few archives have a comment behind the end record.
  for (const uint64_t wanted : {k_records, k_records + k_longest_zip_field}) {
    const uint64_t length = std::min(wanted, size);
    const MappedFile tail = m_source->read(size - length, length, 0);
    if (tail.bytes.size() < k_end_record_size) break;
    const size_t at = tail.bytes.rfind("PK\5\6", tail.bytes.size() - k_end_record_size);
    if (at == std::string_view::npos || (at < k_zip64_locator_size && length < size)) continue;
    const ByteReader end(tail.bytes);
    if (at < k_zip64_locator_size || end.slice(at - k_zip64_locator_size, 4) != "PK\6\7")
      return {end.u32(at + 16), end.u32(at + 12)};
    const MappedFile wide = m_source->read(end.u64(at - k_zip64_locator_size + 8), k_zip64_record_size, 0);
    if (!wide.bytes.starts_with("PK\6\6")) refuse("is damaged: its Zip64 record is missing");
    return {ByteReader(wide.bytes).u64(48), ByteReader(wide.bytes).u64(40)};
  }
  refuse("is not a zip archive, or is cut short: it has no directory at its end");
}

void ZipArchive::read_directory(const Directory& directory) {
  constexpr uint64_t k_largest_directory = uint64_t{128} << 20;
  if (directory.offset > m_source->size() || directory.size > m_source->size() - directory.offset ||
      directory.size > k_largest_directory)
    refuse("is damaged: its directory does not fit in it");
  const MappedFile bytes = m_source->read(directory.offset, directory.size, 0);
  const ByteReader entries(bytes.bytes);
  for (uint64_t at = 0; at < entries.size();) {
    const uint64_t name = at + k_directory_entry_size;
    const uint64_t extra = name + entries.u16(at + 28);
    const uint64_t next = extra + entries.u16(at + 30) + entries.u16(at + 32);
    if (entries.slice(at, 4) != "PK\1\2" || next > entries.size())
      refuse("is damaged: its directory cannot be read");
    ZipMember member{.name = std::string(entries.slice(name, extra - name)),
                     .size = entries.u32(at + 24),
                     .packed_size = entries.u32(at + 20),
                     .offset = entries.u32(at + 42),
                     .crc = entries.u32(at + 16),
                     .method = entries.u16(at + 10),
                     .is_encrypted = (entries.u16(at + 8) & 1) != 0};
    widen_by_zip64(member, ByteReader(entries.slice(extra, entries.u16(at + 30))));
    m_members.push_back(std::move(member));
    at = next;
  }
}

void ZipArchive::measure_members(uint64_t end) {
  constexpr uint64_t k_small_member = 64 << 10;
  std::sort(m_members.begin(), m_members.end(),
            [](const ZipMember& left, const ZipMember& right) { return left.offset > right.offset; });
  uint64_t useful_end = end;
  uint64_t allowed = largest_unpacked_size(m_source->size());
  for (ZipMember& member : m_members) {
    if (member.offset >= end || member.packed_size > end - member.offset)
      refuse(compose("is damaged: {} overlaps what follows it", member.name));
    if (member.size > allowed) {
      refuse(compose("is refused: its {} bytes would unpack to a huge size, more than {} MB",
                     m_source->size(), largest_unpacked_size(m_source->size()) >> 20));
    }
    allowed -= member.size;
    member.end = std::exchange(end, member.offset);
    member.useful_end = useful_end;
    if (member.packed_size > k_small_member) useful_end = member.offset;
  }
}

const ZipMember* ZipArchive::find(std::string_view name) const {
  const auto found = std::lower_bound(m_members.begin(), m_members.end(), name,
                                      [](const ZipMember& left, auto right) { return left.name < right; });
  return found != m_members.end() && found->name == name ? &*found : nullptr;
}

std::string ZipArchive::read(const ZipMember& member) const {
  if (member.is_encrypted) refuse(compose("cannot be read: {} is encrypted", member.name));
  if (member.method != k_stored && member.method != k_deflated)
    refuse(compose("cannot be read: {} is packed by method {}, not by deflate", member.name, member.method));
  const uint64_t longest = k_local_header_size + 2 * k_longest_zip_field + member.packed_size;
  const MappedFile bytes =
      m_source->read(member.offset, std::min(member.end - member.offset, longest), member.useful_end);
  const ByteReader local(bytes.bytes);
  const std::string_view packed =
      local.slice(k_local_header_size + local.u16(26) + local.u16(28), member.packed_size);
  std::optional<std::string> contents =
      member.method == k_stored ? std::string(packed) : inflate_raw(packed, member.size);
  if (!contents || contents->size() != member.size || crc32_of(*contents) != member.crc)
    refuse(compose("is damaged: {} does not unpack to what its directory says", member.name));
  return std::move(*contents);
}

}  // namespace stackmend
