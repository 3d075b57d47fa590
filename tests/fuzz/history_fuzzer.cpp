#include "../unit/support/history_text.h"
#include "formats/zstd_frames.h"
#include "history/stored_history.h"

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  using namespace stackmend;
  const std::string_view input(data, size);
  unpack_zstd(input, 1 << 20);
  for (const std::string& file : {history_file_with(input), stored_zstd_frame(input)}) {
    const auto history = open_history([&](std::string_view name) {
      return name == "lib.zst" ? std::string_view(file) : "2027-01-01\nlib\tLib\tlib\t\t\n";
    });
    const PackageHistory& package = *history->package("lib");
    for (const std::string& name : package.names_in("lib")) package.lifetime_of("lib." + name);
    for (const std::string& name : package.names_ending_in("a")) package.lifetime_of(name);
  }
  return 0;
}
