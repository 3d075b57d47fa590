#include "formats/deflate.h"

#include <zlib.h>

#include <new>

namespace stackmend {

std::string gzip(std::string_view bytes) {
  constexpr int k_usual_memory_level = 8;
  constexpr int k_window_with_gzip_header = 16 + MAX_WBITS;
  z_stream stream{};
  if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, k_window_with_gzip_header, k_usual_memory_level,
                   Z_DEFAULT_STRATEGY) != Z_OK)
    throw std::bad_alloc();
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

}  // namespace stackmend
