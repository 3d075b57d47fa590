#include "formats/offload_bundle.h"

#include <nlohmann/json.hpp>

#include "base/bytes.h"
#include "formats/elf.h"
#include "formats/inflate.h"
#include "formats/pe.h"
#include "formats/zstd_frames.h"

namespace stackmend {
namespace {

constexpr std::string_view k_bundle_magic = "__CLANG_OFFLOAD_BUNDLE__";
constexpr uint64_t k_entries_within = 1 << 14;
constexpr size_t k_alike_bundles_that_settle_it = 16;

bool add_bundle_id(std::string_view id, AmdDeviceCode& code) {
  code.has_spirv |= contains(id, "amdgcnspirv");
  const size_t at = id.find("-gfx");
  if (at == std::string_view::npos) return id.starts_with("host-") || contains(id, "spirv");
  const std::optional<AmdTarget> target = AmdTarget::parse(id.substr(at + 1));
  if (target) add_once(code.targets, *target);
  return target.has_value();
}

// Each returns the size that the bundle claims, or nothing if it is damaged.
std::optional<uint64_t> read_plain_bundle(std::string_view bundle, AmdDeviceCode& code) {
  const ByteReader bytes(bundle.substr(0, k_entries_within));
  const uint64_t count = bytes.u64(k_bundle_magic.size());
  if (!bundle.starts_with(k_bundle_magic) || count == 0) return std::nullopt;
  uint64_t at = k_bundle_magic.size() + 8;
  uint64_t end = 0;
  for (uint64_t entry = 0; entry < count; ++entry) {
    const uint64_t offset = bytes.u64(at);
    const uint64_t size = bytes.u64(at + 8);
    const uint64_t id_size = bytes.u64(at + 16);
    if (!bytes.has(at + 24, id_size) || offset + size < offset) return std::nullopt;
    if (!add_bundle_id(bytes.slice(at + 24, id_size), code)) return std::nullopt;
    at += 24 + id_size;
    end = std::max({end, at, offset + size});
  }
  return end;
}

std::string inflate_start(std::string_view stream) {
  constexpr size_t k_zlib_header_size = 2;
  std::string start;
  Inflater(Inflater::Wrapping::none)
      .feed(stream.substr(std::min(stream.size(), k_zlib_header_size)),
            [&](std::string_view piece) { return start.append(piece).size() < k_entries_within; });
  return start;
}

std::optional<uint64_t> read_compressed_bundle(std::string_view bundle, AmdDeviceCode& code) {
  const ByteReader bytes(bundle);
  const uint16_t version = bytes.u16(4);
  const uint16_t method = bytes.u16(6);
  if (version < 1 || version > 3 || method > 1) return std::nullopt;
  constexpr uint64_t k_header_sizes[] = {20, 24, 32};
  const uint64_t header_size = k_header_sizes[version - 1];
  // Version 1 does not say where it ends, so it is taken for the last.
  uint64_t size = bundle.size();
  if (version > 1) size = version == 2 ? bytes.u32(8) : bytes.u64(8);
  if (size <= header_size) return std::nullopt;
  const std::string_view stream = bytes.slice(header_size, size - header_size);
  const std::string start = method == 0 ? inflate_start(stream) : unpack_zstd_start(stream, k_entries_within);
  return read_plain_bundle(start, code) ? std::optional(size) : std::nullopt;
}

}  // namespace

AmdDeviceCode read_offload_bundles(std::string_view section) {
  AmdDeviceCode code;
  for (size_t alike = 0; alike < k_alike_bundles_that_settle_it;) {
    const size_t start = section.find_first_not_of('\0');
    if (start == std::string_view::npos) break;
    section.remove_prefix(start);
    const size_t known = code.targets.size();
    const std::optional<uint64_t> size = section.starts_with("CCOB") ? read_compressed_bundle(section, code)
                                                                     : read_plain_bundle(section, code);
    code.is_damaged = !size || *size > section.size();
    if (code.is_damaged) break;
    section.remove_prefix(*size);
    alike = code.targets.size() == known ? alike + 1 : 0;
  }
  return code;
}

std::optional<Strings> read_kernel_pack_paths(std::string_view section) {
  // The parser recurses, so this bounds its depth too.
  constexpr size_t k_longest = 1 << 12;
  const nlohmann::json marker = nlohmann::json::from_msgpack(section.substr(0, k_longest), /*strict=*/false,
                                                             /*allow_exceptions=*/false);
  const auto paths = marker.find("kpack_search_paths");
  if (paths == marker.end() || !paths->is_array()) return std::nullopt;
  Strings found;
  for (const nlohmann::json& path : *paths) {
    if (!path.is_string()) return std::nullopt;
    found.push_back(path.get<std::string>());
  }
  return found;
}

AmdDeviceCode read_amd_device_code(std::string_view file) {
  const bool is_pe = file.starts_with("MZ");
  const std::string_view marker =
      is_pe ? PeFile(file).section(".kpackrf") : ElfFile(file).section(".rocm_kpack_ref");
  if (marker.empty())
    return read_offload_bundles(is_pe ? PeFile(file).section(".hip_fat")
                                      : ElfFile(file).section(".hip_fatbin"));
  const std::optional<Strings> paths = read_kernel_pack_paths(marker);
  return {.is_damaged = !paths, .kernel_packs = paths.value_or(Strings())};
}

}  // namespace stackmend
