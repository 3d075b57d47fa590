#include "formats/deflate.h"

#include <zlib.h>
#ifdef STACKMEND_LIBDEFLATE
#include <libdeflate.h>
#endif

#include <memory>

namespace stackmend {
namespace {

std::string gzip_by_zlib(std::string_view bytes) {
  constexpr int k_usual_memory_level = 8;
  constexpr int k_window_with_gzip_header = 16 + MAX_WBITS;
  z_stream stream{};
  if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, k_window_with_gzip_header, k_usual_memory_level,
                   Z_DEFAULT_STRATEGY) != Z_OK)
    throw std::bad_alloc();
  // Faster still than the fastest level: only the latest match is tried.
  deflateTune(&stream, /*good_length=*/4, /*max_lazy=*/4, /*nice_length=*/8, /*max_chain=*/1);
  stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(bytes.data()));
  stream.avail_in = static_cast<uInt>(bytes.size());
  // Room for the worst case would be four times the memory that text needs.
  std::string packed;
  for (int status = Z_OK; status == Z_OK;) {
    packed.resize(packed.size() + bytes.size() / 3 + 64);
    stream.next_out = reinterpret_cast<Bytef*>(packed.data() + stream.total_out);
    stream.avail_out = static_cast<uInt>(packed.size() - stream.total_out);
    status = deflate(&stream, Z_FINISH);
  }
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  return packed;
}

#ifdef STACKMEND_LIBDEFLATE
// Nearly three times as fast.
std::string gzip_by_libdeflate(std::string_view bytes) {
  const std::unique_ptr<libdeflate_compressor, void (*)(libdeflate_compressor*)> packer(
      libdeflate_alloc_compressor(/*compression_level=*/1), libdeflate_free_compressor);
  if (!packer) throw std::bad_alloc();
  const size_t most = libdeflate_gzip_compress_bound(packer.get(), bytes.size());
  // Not a string, which would touch all of this room.
  const std::unique_ptr<char[]> room(new char[most]);
  return {room.get(), libdeflate_gzip_compress(packer.get(), bytes.data(), bytes.size(), room.get(), most)};
}
#endif

}  // namespace

std::string gzip(std::string_view bytes) {
#ifdef STACKMEND_LIBDEFLATE
  constexpr size_t k_short_text = 1024;
  if (bytes.size() > k_short_text) return gzip_by_libdeflate(bytes);
#endif
  return gzip_by_zlib(bytes);
}

}  // namespace stackmend
