#include "formats/inflate.h"

#include <zlib.h>

#include <algorithm>
#include <memory>

namespace stackmend {
namespace {

constexpr int k_gzip_window = 16 + MAX_WBITS;

std::optional<std::string> inflate_stream(std::string_view packed, uint64_t most, int window) {
  constexpr uint64_t k_largest_step = 1 << 30;  // zlib counts in 32 bits
  z_stream stream{};
  if (inflateInit2(&stream, window) != Z_OK) return std::nullopt;
  const std::unique_ptr<z_stream, int (*)(z_streamp)> closer(&stream, inflateEnd);
  std::string bytes;
  size_t filled = 0;
  while (true) {
    // It grows with what really comes, whatever a header claims. A spare byte shows an overrun.
    if (filled == bytes.size())
      bytes.resize(std::min<uint64_t>(most, std::max(2 * filled, 5 * packed.size() + 4096)) + 1);
    const auto offered = static_cast<uInt>(std::min<uint64_t>(packed.size(), k_largest_step));
    const auto room = static_cast<uInt>(std::min<uint64_t>(bytes.size() - filled, k_largest_step));
    stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(packed.data()));
    stream.avail_in = offered;
    stream.next_out = reinterpret_cast<Bytef*>(bytes.data() + filled);
    stream.avail_out = room;
    const int status = inflate(&stream, Z_NO_FLUSH);
    packed.remove_prefix(offered - stream.avail_in);
    filled += room - stream.avail_out;
    if (filled > most || (status != Z_OK && status != Z_STREAM_END)) return std::nullopt;
    if (status == Z_OK) continue;
    if (window != k_gzip_window || !is_gzip(packed)) break;
    inflateReset(&stream);
  }
  bytes.resize(filled);
  return bytes;
}

}  // namespace

std::optional<std::string> gunzip(std::string_view packed, uint64_t most) {
  return inflate_stream(packed, most, k_gzip_window);
}

std::optional<std::string> inflate_raw(std::string_view packed, uint64_t most) {
  return inflate_stream(packed, most, -MAX_WBITS);
}

std::string gzip(std::string_view bytes) {
  constexpr int k_usual_memory_level = 8;
  z_stream stream{};
  if (deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, k_gzip_window, k_usual_memory_level,
                   Z_DEFAULT_STRATEGY) != Z_OK)
    throw std::bad_alloc();
  std::string packed(deflateBound(&stream, bytes.size()), '\0');
  stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(bytes.data()));
  stream.avail_in = static_cast<uInt>(bytes.size());
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = static_cast<uInt>(packed.size());
  deflate(&stream, Z_FINISH);
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  return packed;
}

uint32_t crc32_of(std::string_view bytes) {
  return static_cast<uint32_t>(crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
}

}  // namespace stackmend
