#include "formats/fat_binary.h"

#include "base/bytes.h"
#include "base/format.h"
#include "formats/elf.h"
#include "formats/pe.h"

namespace stackmend {
namespace {

constexpr uint32_t k_magic = 0xba55ed50;
constexpr uint64_t k_container_header_size = 16;
constexpr uint64_t k_least_entry_header_size = 48;
// The linker aligns containers with zeros, to a page at most.
constexpr uint64_t k_longest_padding = 1 << 16;
constexpr uint64_t k_toolkit_note_within = 1 << 15;
enum : uint16_t { k_ptx = 1, k_cubin = 2 };
enum : uint64_t { k_architecture_flag = 1 << 20, k_family_flag = 1 << 21 };

std::optional<Version> toolkit_named_in(std::string_view cubin) {
  const std::string_view rest = after(cubin.substr(0, k_toolkit_note_within), "compilation tools, release ");
  return Version::parse(before(rest.substr(0, 8), ","));
}

// Each returns false for a damaged header.
bool enter_container(const ByteReader& bytes, FatBinaryWalk& walk) {
  const uint64_t start = walk.offset;
  while (walk.offset < bytes.size() && bytes.u8(walk.offset) == 0) {
    if (++walk.offset - start > k_longest_padding) return false;
  }
  walk.container_end = walk.offset;
  if (walk.offset == bytes.size()) return start > 0;
  const uint64_t header_size = bytes.u16(walk.offset + 6);
  const uint64_t size = bytes.u64(walk.offset + 8);
  if (bytes.u32(walk.offset) != k_magic || header_size < k_container_header_size) return false;
  if (!bytes.has(walk.offset + header_size, size)) return false;
  walk.offset += header_size;
  walk.container_end = walk.offset + size;
  return true;
}

bool read_entry(const ByteReader& bytes, FatBinaryWalk& walk) {
  const uint64_t at = walk.offset;
  const uint64_t room = walk.container_end - at;
  const uint64_t header_size = bytes.u32(at + 4);
  const uint64_t size = bytes.u64(at + 8);
  if (header_size < k_least_entry_header_size || header_size > room || size > room - header_size)
    return false;
  walk.offset += header_size + size;
  const uint16_t kind = bytes.u16(at);
  // Other kinds, such as code for link-time optimisation, are nothing that a driver runs.
  if (kind != k_ptx && kind != k_cubin) return true;
  const uint32_t number = bytes.u32(at + 28);
  if (number < 10 || number > 999) return false;
  const uint64_t flags = bytes.u64(at + 40);
  if (kind == k_ptx) {
    const auto isa = Version::parse(compose("{}.{}", bytes.u16(at + 26), bytes.u16(at + 24)));
    walk.newest_ptx = std::max(walk.newest_ptx, isa);
  } else if (!walk.toolkit && walk.targets.size() < 2) {
    walk.toolkit = toolkit_named_in(bytes.slice(at + header_size, size));
  }
  add_once(walk.targets,
           GpuTarget{.kind = kind == k_ptx ? GpuTarget::Kind::ptx : GpuTarget::Kind::cubin,
                     .capability = {static_cast<int>(number / 10), static_cast<int>(number % 10)},
                     .scope = (flags & k_architecture_flag) != 0 ? GpuTarget::Scope::architecture
                              : (flags & k_family_flag) != 0     ? GpuTarget::Scope::family
                                                                 : GpuTarget::Scope::plain});
  return true;
}

}  // namespace

std::string_view fat_binary_section(std::string_view file) {
  constexpr std::string_view k_name = ".nv_fatbin";
  return file.starts_with("MZ") ? PeFile(file).section(k_name) : ElfFile(file).section(k_name);
}

void FatBinaryWalk::advance(std::string_view section, size_t most) {
  const ByteReader bytes(section);
  for (size_t count = 0; state == State::unfinished; ++count) {
    const bool between = offset >= container_end;
    if (between && offset >= bytes.size()) {
      state = State::finished;
    } else if (between && count >= most) {
      return;
    } else if (!(between ? enter_container(bytes, *this) : read_entry(bytes, *this))) {
      state = State::damaged;
    }
  }
}

}  // namespace stackmend
