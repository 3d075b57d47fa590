#include "locate/cuda.h"

#include <gmock/gmock.h>

#include "locate/files.h"
#include "locate/prefixes.h"
#include "support/memory_view.h"

namespace stackmend {
namespace {

class Locate : public testing::Test {
 protected:
  Locate() {
    for (const std::string prefix : {"/srv/home", "/srv/path", "/srv/cmake kit"})
      files.add(prefix + "/bin/nvcc", "");
    machine.variables = {{"CUDA_HOME", "/srv/home"}, {"PATH", "/srv/path/bin"}};
  }

  std::string judged_by_check() const { return locate_cuda(machine, nullptr).compiler()->nvcc; }

  MemoryView files;
  Machine machine{.files = files};
};

TEST_F(Locate, CheckAndBuildsAgreeOnTheNvcc) {
  const std::vector<std::pair<const char*, const char*>> cases = {
      {"/srv/cmake kit/bin/nvcc", "/srv/cmake kit/bin/nvcc"},
      {"/srv/cmake kit/bin/nvcc -arch=sm_75", "/srv/cmake kit/bin/nvcc"},
      {"nvcc", "/srv/path/bin/nvcc"},
      {"/gone/bin/nvcc", "/srv/home/bin/nvcc"},
      {"clang++", "/srv/home/bin/nvcc"},
      {"", "/srv/home/bin/nvcc"}};
  for (const auto& [cudacxx, nvcc] : cases) {
    machine.variables["CUDACXX"] = cudacxx;
    EXPECT_EQ(judged_by_check(), nvcc) << cudacxx;
    EXPECT_EQ(find_nvcc(machine, nullptr, BuildKind::python), nvcc) << cudacxx;
  }
  EXPECT_EQ(find_nvcc(machine, nullptr, BuildKind::other), "/srv/path/bin/nvcc");
}

TEST_F(Locate, AnEarlierSnapshotIsSearchedAsItWasRecorded) {
  machine.variables["CUDACXX"] = "/srv/cmake kit/bin/nvcc";
  machine.search_revision = SearchRevision::first;
  EXPECT_EQ(judged_by_check(), "/srv/home/bin/nvcc");
}

TEST_F(Locate, EveryToolkitVariableCountsInEverySearch) {
  files.add("/srv/kit/include/deep/a.h", "");
  files.add("/srv/kit/lib/liba.so.1", "");
  for (const InstallRoot& root : location_facts().roots) {
    for (const std::string& variable : root.variables) {
      SCOPED_TRACE(variable);
      machine.variables = {{variable, "/srv/kit"}};
      const Located header = locate_header(machine, "a.h", {"/named"}, {});
      EXPECT_EQ(header.found, Strings{"/srv/kit/include/deep/a.h"});
      EXPECT_EQ(header.searched, (Strings{"/named", "/srv/kit/include"}));
      EXPECT_EQ(locate_library(machine, "liba.so", "liba.so", {}, {}).found,
                Strings{"/srv/kit/lib/liba.so.1"});
      EXPECT_THAT(toolkit_library_directories(machine, Os::linux), testing::Contains("/srv/kit/lib*"));
      EXPECT_THAT(toolkit_library_directories(machine, Os::macos), testing::Contains("/srv/kit/lib"));
    }
  }
}

}  // namespace
}  // namespace stackmend
