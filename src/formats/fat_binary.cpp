#include "formats/fat_binary.h"

#include "base/bytes.h"
#include "base/format.h"
#include "formats/elf.h"
#include "formats/pe.h"
#include "formats/zstd_frames.h"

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
  // nvcc's -compress-all hides the note.
  const std::string unpacked = is_zstd(cubin) ? unpack_zstd_start(cubin, k_toolkit_note_within) : "";
  const std::string_view rest = after(unpacked.empty() ? cubin : unpacked, "compilation tools, release ");
  return Version::parse(before(rest.substr(0, 8), ","));
}

// Each returns false for a damaged header.
bool enter_container(const FatBinaryPlace& section, FatBinaryWalk& walk) {
  const uint64_t start = walk.offset;
  MappedFile header = section.read(start, k_container_header_size);
  while (header.bytes.starts_with('\0')) {
    walk.offset += std::min(header.bytes.find_first_not_of('\0'), header.bytes.size());
    if (walk.offset - start > k_longest_padding) return false;
    header = section.read(walk.offset, k_container_header_size);
  }
  walk.container_end = walk.offset;
  if (walk.offset == section.size) return start > 0;
  const ByteReader bytes(header.bytes);
  const uint64_t room = section.size - walk.offset;
  const uint64_t header_size = bytes.u16(6);
  const uint64_t size = bytes.u64(8);
  if (bytes.u32(0) != k_magic || header_size < k_container_header_size) return false;
  if (header_size > room || size > room - header_size) return false;
  walk.offset += header_size;
  walk.container_end = walk.offset + size;
  return true;
}

bool read_entry(const FatBinaryPlace& section, FatBinaryWalk& walk) {
  const uint64_t at = walk.offset;
  const MappedFile header = section.read(at, k_least_entry_header_size);
  const ByteReader bytes(header.bytes);
  const uint64_t room = walk.container_end - at;
  const uint64_t header_size = bytes.u32(4);
  const uint64_t size = bytes.u64(8);
  if (header_size < k_least_entry_header_size || header_size > room || size > room - header_size)
    return false;
  walk.offset += header_size + size;
  const uint16_t kind = bytes.u16(0);
  // Other kinds, such as code for link-time optimisation, are nothing that a driver runs.
  if (kind != k_ptx && kind != k_cubin) return true;
  const uint32_t number = bytes.u32(28);
  if (number < 10 || number > 999) return false;
  const uint64_t flags = bytes.u64(40);
  if (kind == k_ptx) {
    const auto isa = Version::parse(compose("{}.{}", bytes.u16(26), bytes.u16(24)));
    walk.newest_ptx = std::max(walk.newest_ptx, isa);
  } else if (!walk.toolkit && walk.targets.size() < 2) {
    walk.toolkit =
        toolkit_named_in(section.read(at + header_size, std::min(size, k_toolkit_note_within)).bytes);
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

MappedFile FatBinaryPlace::read(uint64_t offset, uint64_t length) const {
  return offset < size ? file.read(start + offset, std::min(length, size - offset), 0) : MappedFile();
}

void FatBinaryWalk::advance(std::string_view section, size_t most) {
  const MappedSource whole({section});
  advance({whole, 0, section.size()}, most);
}

void FatBinaryWalk::advance(const FatBinaryPlace& section, size_t most) {
  for (size_t count = 0; state == State::unfinished; ++count) {
    const bool between = offset >= container_end;
    if (between && offset >= section.size) {
      state = State::finished;
    } else if (between && count >= most) {
      return;
    } else if (!(between ? enter_container(section, *this) : read_entry(section, *this))) {
      state = State::damaged;
    }
  }
}

}  // namespace stackmend
