#include "formats/zstd_frames.h"

#include <zstd.h>

#include <algorithm>
#include <memory>

namespace stackmend {

std::optional<std::string_view> first_zstd_frame(std::string_view bytes) {
  const size_t size = ZSTD_findFrameCompressedSize(bytes.data(), bytes.size());
  return ZSTD_isError(size) != 0 ? std::nullopt : std::optional(bytes.substr(0, size));
}

std::optional<std::string> unpack_zstd(std::string_view packed, uint64_t most) {
  // The stated size is only a hint, so that a frame which lies costs no more memory than it fills.
  constexpr uint64_t k_first_size = uint64_t{4} << 20;
  const uint64_t stated = ZSTD_getFrameContentSize(packed.data(), packed.size());
  const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(), ZSTD_freeDCtx);
  std::string text(std::min({stated, most, k_first_size}) + 1, '\0');
  ZSTD_inBuffer input{packed.data(), packed.size(), 0};
  ZSTD_outBuffer output{text.data(), text.size(), 0};
  while (true) {
    const size_t wanted = ZSTD_decompressStream(context.get(), &output, &input);
    if (ZSTD_isError(wanted) != 0 || output.pos > most) return std::nullopt;
    if (wanted == 0) break;
    if (output.pos < output.size) return std::nullopt;
    text.resize(std::min<uint64_t>(text.size() * 2, most + 1));
    output = {text.data(), text.size(), output.pos};
  }
  text.resize(output.pos);
  return text;
}

std::string unpack_zstd_start(std::string_view packed, size_t most) {
  const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(), ZSTD_freeDCtx);
  std::string text(most, '\0');
  ZSTD_inBuffer input{packed.data(), packed.size(), 0};
  ZSTD_outBuffer output{text.data(), text.size(), 0};
  ZSTD_decompressStream(context.get(), &output, &input);
  text.resize(output.pos);
  return text;
}

}  // namespace stackmend
