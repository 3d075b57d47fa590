#include "simulate/python/summary_text.h"

namespace {

using namespace stackmend;

// Planning a module reads no file.
class NoFiles : public FileView {
  FileStatus status(const std::string&) const override { return {}; }
  std::optional<Listing> list(const std::string&) const override { return {}; }
  std::optional<std::string> read(const std::string&) const override { return {}; }
  std::optional<MappedFile> map(const std::string&) const override { return {}; }
  std::optional<std::string> link_target(const std::string&) const override { return {}; }
};

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  const NoFiles files;
  const Machine machine{.files = files};
  const Interpreter interpreter{.version = *Version::parse("3.11.2")};
  const python::SourceModule module{"package.part", "/site/package/part/__init__.py", true};
  summary_text(summarise_module({data, size}, module, {machine, interpreter}));
  return 0;
}
