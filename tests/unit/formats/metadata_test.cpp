#include <gmock/gmock.h>

#include "formats/conda_spec.h"
#include "formats/cxx_symbol.h"
#include "formats/ld_cache.h"
#include "formats/package_metadata.h"
#include "formats/shell_profile.h"

namespace stackmend {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;

TEST(PackageMetadata, HeadersEndAtTheFirstEmptyLine) {
  const CoreMetadata metadata =
      parse_core_metadata("Name: a\r\nVersion: 1\r\nRequires-Dist: b\r\n\r\nRequires-Dist: prose\r\n");
  EXPECT_EQ(metadata.version, "1");
  EXPECT_THAT(metadata.requirements, ElementsAre("b"));
}

TEST(PackageMetadata, RecordsAreCsv) {
  std::vector<std::pair<std::string, std::optional<uint64_t>>> rows;
  for_each_record_row("\"a,\"\"b\"\".py\",sha256=x,12\r\nc.pyc,,\r\n__pycache__,,\r\nRECORD,,\r\n",
                      [&](const RecordRow& row) { rows.emplace_back(row.path, row.size); });
  EXPECT_THAT(rows, ElementsAre(testing::Pair("a,\"b\".py", 12U), testing::Pair("RECORD", std::nullopt)));
}

TEST(PackageMetadata, EggSectionsBecomeMarkers) {
  EXPECT_THAT(parse_requires_txt("a\n\n[gpu:os_name=='nt']\nb\n"),
              ElementsAre("a", "b ; (os_name=='nt') and extra == 'gpu'"));
}

TEST(PackageMetadata, OnlyAnEditableInstallHasAProject) {
  EXPECT_EQ(parse_editable_project(R"({"url": "file:///my%20src", "dir_info": {"editable": true}})"),
            "/my src");
  EXPECT_EQ(parse_editable_project(R"({"url": "file:///src", "dir_info": {}})"), "");
}

TEST(CondaSpec, OrdersVersionsAsCondaDoes) {
  EXPECT_EQ(meets_conda_bound("2.0.0", ">=1.23,<2.0a0"), false);
  EXPECT_EQ(meets_conda_bound("1.26.4", ">=1.23,<2.0a0"), true);
  EXPECT_EQ(meets_conda_bound("9e", ">=9d,<10a"), true);
  EXPECT_EQ(meets_conda_bound("3.110", "3.11.*"), false);
  EXPECT_EQ(meets_conda_bound("3.11.4", "2.7.*|3.11.*"), true);
  EXPECT_EQ(meets_conda_bound("1.0", "1.*.3"), std::nullopt);
}

TEST(CxxSymbol, TellsTheStringAbisApart) {
  const std::string old_abi = "_ZN1a1fERKSs";
  const std::string new_abi = "_ZN1a1fERKNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE";
  EXPECT_EQ(demangle(old_abi), "a::f(std::string const&)");
  EXPECT_TRUE(differ_only_in_string_abi(old_abi, new_abi));
  EXPECT_FALSE(differ_only_in_string_abi("_ZN1a1fEi", new_abi));
  EXPECT_EQ(mangled_scope("_ZNK3c105Error4whatEv"), "3c105Error4what");
}

TEST(LdCache, ReadsTheNewFormatBehindTheOldTable) {
  const std::string modern = "glibc-ld.so.cache1.1"s + "\1\0\0\0"s + std::string(28, '\0') +
                             "\x4b\0\0\0\x48\0\0\0"s + std::string(12, '\0') + "/l/libz.so\0"s;
  for (const std::string& cache : {modern, "ld.so-1.7.0\0\0\0\0\0"s + modern}) {
    const std::vector<LdCacheEntry> entries = parse_ld_cache(cache);
    ASSERT_EQ(entries.size(), 1U);
    EXPECT_EQ(entries[0].soname, "libz.so");
    EXPECT_EQ(entries[0].path, "/l/libz.so");
  }
}

TEST(LdCache, PrefersTheHighestLevelThatTheCpuHas) {
  const std::vector<LdCacheEntry> entries = {{"libz.so", "/l/libz.so"},
                                             {"libz.so", "/l/glibc-hwcaps/x86-64-v2/libz.so"},
                                             {"libz.so", "/l/glibc-hwcaps/x86-64-v3/libz.so"},
                                             {"libz.so", "/l/glibc-hwcaps/x86-64-v4/libz.so"}};
  std::vector<std::string_view> paths;
  for (const LdCacheEntry& entry : entries_for_cpu(entries, 3)) paths.push_back(entry.path);
  EXPECT_EQ(paths, (std::vector{entries[2].path, entries[1].path, entries[0].path}));
}

TEST(ShellProfile, ReadsEachShellsAssignments) {
  Strings read;
  for (const ProfileStatement& each : parse_shell_profile(
           "export A=\"x y\":$A # c\nset -gx B p q\nsetenv C r\nD=1 command\n[ -f f ] && . f\n")) {
    read.push_back(each.variable + "=" + each.value + (each.is_guarded ? "?" : ""));
  }
  EXPECT_THAT(read, ElementsAre("A=x y:$A", "B=p:q", "C=r", "=f?"));
}

}  // namespace
}  // namespace stackmend
