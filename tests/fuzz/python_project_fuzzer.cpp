#include "diagnose/project/uninstalled.h"
#include "formats/notebook.h"

namespace {

using namespace stackmend;

// A project of one script.
class OneScript : public FileView {
 public:
  explicit OneScript(std::string_view source) : m_source(source) {}

  FileStatus status(const std::string&) const override { return {}; }
  std::optional<Listing> list(const std::string&) const override { return {}; }
  std::optional<std::string> read(const std::string&) const override { return std::string(m_source); }
  std::optional<MappedFile> map(const std::string&) const override { return {}; }
  std::optional<std::string> link_target(const std::string&) const override { return {}; }

 private:
  std::string_view m_source;
};

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  const OneScript files({data, size});
  const Machine machine{.files = files};
  const PythonEnvironment python{.interpreter = {.version = *Version::parse("3.11.2"),
                                                 .extension_suffixes = {".so"},
                                                 .builtin_modules = {"functools", "os", "re", "sys"},
                                                 .is_assumed = true}};
  const Program program{.root = "/project", .entry_points = {{.path = "/project/main.py", .is_main = true}}};
  needs_of(machine, python, program);
  parse_notebook({data, size});
  return 0;
}
