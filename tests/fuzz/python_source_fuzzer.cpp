#include <cstdlib>

#include "formats/python/source_window.h"
#include "simulate/python/plan_text.h"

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
  const auto plan_at = [&](int level) {
    python::skimming_level = level;
    const python::SourceModule module{"package.part", "/site/package/part/__init__.py", true};
    return plan_text(plan_module({data, size}, module, {machine, interpreter}));
  };
  // Wider vectors must not change the plan.
  const std::string plan = plan_at(1);
  static const int widest = host_cpu_level();
  for (int level = 3; level <= widest; ++level) {
    if (plan_at(level) != plan) std::abort();
  }
  return 0;
}
