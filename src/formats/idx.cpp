#include "formats/idx.h"

#include "base/bytes.h"
#include "base/encoding.h"
#include "base/error.h"
#include "base/format.h"
#include "base/text.h"

namespace stackmend {
namespace {

constexpr uint8_t k_idx_unsigned_bytes = 8;
constexpr size_t k_idx_most_dimensions = 4;
constexpr uint64_t k_idx_most_values = uint64_t{1} << 40;

// What a failed download leaves under the file's name.
std::string instead_of_idx(std::string_view bytes) {
  const std::string text = decode_text(std::string(bytes.substr(0, 4096)));
  const std::string lowered = lower(text);
  if (contains(lowered, "<html") || contains(lowered, "<!doctype html")) {
    const size_t title = lowered.find("<title>");
    const std::string_view words =
        title == std::string::npos ? "" : trim(before(after(std::string_view(text).substr(title), ">"), "<"));
    return compose("is an HTML page{}, not IDX data: the download failed, and saved the server's error page",
                   words.empty() ? "" : compose(" (\"{}\")", printable(words.substr(0, 80))));
  }
  if (trim(lowered).starts_with("<")) return "is an HTML or XML page, not IDX data: the download failed";
  if (text.starts_with("version https://git-lfs"))
    return "is a Git LFS pointer, not IDX data: `git lfs pull` fetches the file";
  return compose("is not an IDX file: it starts with \"{}\"", printable(bytes.substr(0, 24)));
}

}  // namespace

IdxFile parse_idx(std::string_view bytes, const std::string& name) {
  const auto refuse = [&](const std::string& why) { throw InputError(name + " " + why); };
  const ByteReader reader(bytes, /*big_endian=*/true);
  if (bytes.empty()) refuse("is empty: the download failed");
  if (reader.u8(0) != 0 || reader.u8(1) != 0) refuse(instead_of_idx(bytes));
  const size_t dimensions = reader.u8(3);
  const size_t header = 4 + 4 * dimensions;
  if (bytes.size() >= 4 && (dimensions == 0 || dimensions > k_idx_most_dimensions))
    refuse(instead_of_idx(bytes));
  if (bytes.size() < header)
    refuse(compose("is truncated: it ends within its header, after {}", count_of(bytes.size(), "byte")));
  if (reader.u8(2) != k_idx_unsigned_bytes)
    refuse(compose("holds numbers of IDX type {:#04x}, and MNIST has unsigned bytes", reader.u8(2)));

  IdxFile file{.values = bytes.substr(header)};
  uint64_t count = 1;
  for (size_t offset = 4; offset < header; offset += 4) {
    const uint64_t size = file.shape.emplace_back(reader.u32(offset));
    if (size != 0 && count > k_idx_most_values / size)
      refuse("is damaged: its header gives impossible sizes");
    count *= size;
  }
  if (file.values.size() != count) {
    refuse(compose("is {}: it has {} bytes, and its header calls for {}",
                   file.values.size() < count ? "truncated" : "damaged", bytes.size(), header + count));
  }
  return file;
}

}  // namespace stackmend
