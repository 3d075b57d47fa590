#include "formats/sdist.h"
#include "formats/wheel.h"

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  using namespace stackmend;
  const MappedFile bytes{{data, size}, nullptr};
  try {
    OverlayView view;
    const Wheel wheel(std::make_shared<MappedSource>(bytes), "fuzz.whl");
    for (const std::string& path : wheel.install_into(view, {"/env/site", "/env"})) {
      if (!path.starts_with("/env/")) __builtin_trap();
      view.read(path);
    }
    view.read("/env/site/" + wheel.info_directory() + "/RECORD");
  } catch (const ArchiveError&) {
    // A refusal is an answer.
  }
  try {
    Sdist(bytes, "fuzz.tar.gz").metadata();
  } catch (const ArchiveError&) {
    return 0;
  }
  return 0;
}
