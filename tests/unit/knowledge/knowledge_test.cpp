#include "knowledge/knowledge.h"

#include <gmock/gmock.h>

#include "base/error.h"
#include "knowledge/adjustment_facts.h"
#include "knowledge/cuda_releases.h"
#include "knowledge/embedded.h"
#include "knowledge/gpu_names.h"
#include "knowledge/locations.h"
#include "knowledge/log_rules.h"
#include "knowledge/macos_facts.h"
#include "knowledge/native_facts.h"
#include "knowledge/python_facts.h"
#include "knowledge/wheel_facts.h"
#include "knowledge/windows_facts.h"

namespace stackmend {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

TEST(Tables, EveryEmbeddedRowIsWellFormedAndEveryFactHasItsSource) {
  size_t count = 0;
  for (const EmbeddedFile& file : embedded_files()) {
    if (!file.name.starts_with("gpu/") && !file.name.starts_with("packages/")) continue;
    const Table& table = embedded_table(std::string(file.name));
    EXPECT_NO_THROW(Knowledge().extend(file.contents, file.name)) << file.name;
    for (const auto& [kind, rows] : table.tables) {
      for (const Table& row : rows) {
        ++count;
        EXPECT_TRUE(row.has("source") || is_one_of(kind, {"package", "others"})) << file.name << " " << kind;
        EXPECT_FALSE(row.text("source") == "unconfirmed" && row.text("confirmed") != "false")
            << file.name << " " << kind;
      }
    }
  }
  EXPECT_GT(count, 500U);
}

TEST(Tables, AUsersMistakeIsNamed) {
  const auto extend = [](const char* toml) { return [=] { Knowledge().extend(toml, "my.toml"); }; };
  EXPECT_THAT(extend("[[card]]\ncapability = '8.6'"),
              ThrowsMessage<InputError>(HasSubstr("did you mean cards?")));
  EXPECT_THAT(extend("[[cards]]\ncapabilty = '8.6'"),
              ThrowsMessage<InputError>(HasSubstr("did you mean capability?")));
  EXPECT_THAT(extend("[[cards]]\ncapability = 86"),
              ThrowsMessage<InputError>(HasSubstr("capability is `86`")));
  EXPECT_THAT(extend("[[toolkit]]\nversion = '14.0'"),
              ThrowsMessage<InputError>(HasSubstr("lacks `capabilities`")));
}

TEST(Tables, ARuleIsAboutLogsOrAboutPackagesByItsFields) {
  Knowledge tables;
  tables.extend(
      "[[rule]]\nname = 'mine'\nalso = ['numpy<2']\n"
      "[[rule]]\nmatch = 'frobnicator'\ncode = 'library-not-found'\nsubject = 'a'\nsummary = 'b'",
      "my.toml");
  EXPECT_EQ(tables.rows<PackageRuleRow>().size(), Knowledge().rows<PackageRuleRow>().size() + 1);
  EXPECT_EQ(tables.rows<PackageRuleRow>().front()->also, Strings{"numpy<2"});
  EXPECT_EQ(tables.log_rules().size(), Knowledge().log_rules().size() + 1);
  EXPECT_EQ(tables.log_rules().front()->patterns(), Strings{"frobnicator"});
}

TEST(Tables, AFileThatIsOlderThanTheBuiltInOnesYieldsToThem) {
  const auto gcc_with = [](const std::string& head) {
    Knowledge tables;
    tables.extend(head +
                      "\n[[toolkit]]\nversion = '12.4'\ngcc = '99'\ncapabilities = ['5.0']\ndriver_linux = "
                      "'550'\nfloor_linux = '525'",
                  "my.toml");
    return CudaReleases(tables, Os::linux).find(*Version::parse("12.4"))->row->gcc;
  };
  EXPECT_EQ(gcc_with(""), "99");
  EXPECT_EQ(gcc_with("schema = 1\ndate = '2999-01-01'"), "99");
  EXPECT_EQ(gcc_with("date = '2020-01-01'"), "13");
}

TEST(Tables, FactsGrowAndKeepWhatIsBuiltIn) {
  Knowledge tables;
  tables.extend("[python]\nnot_library = ['mine']\n[python.packages]\nfrob = ['frob-ng']", "my.toml");
  const auto facts = Fields::decode<PythonFacts>(tables.facts("python"));
  EXPECT_THAT(facts.not_library, testing::IsSupersetOf({"mine", "tests"}));
  EXPECT_EQ(facts.packages.at("frob"), Strings{"frob-ng"});
  EXPECT_TRUE(facts.packages.contains("cv2"));
}

TEST(Tables, ARootOfAKnownNameAddsToTheBuiltInOne) {
  Knowledge tables;
  tables.extend("[[locations.root]]\nname = 'HDF5'\nvariables = ['MINE']", "my.toml");
  const auto facts = Fields::decode<LocationFacts>(tables.facts("locations"));
  EXPECT_EQ(facts.roots.size(), location_facts().roots.size());
  EXPECT_THAT(std::ranges::find(facts.roots, "HDF5", &InstallRoot::name)->variables,
              testing::ElementsAre("HDF5_DIR", "MINE", "HDF5_ROOT"));
}

// Each key of the table in turn, but for those that name modules.
void for_each_misspelling(Table& table, const std::function<void(const std::string&)>& visit) {
  const auto misspell_keys = [&](auto& map) {
    for (const auto& [key, value] : std::decay_t<decltype(map)>(map)) {
      map[key + "x"] = value;
      map.erase(key);
      visit(key);
      map.erase(key + "x");
      map[key] = value;
    }
  };
  misspell_keys(table.values);
  misspell_keys(table.tables);
  for (auto& [key, rows] : table.tables) {
    if (!is_one_of(key, {"packages", "second_modules", "needs_library"}))
      for_each_misspelling(rows[0], visit);
  }
}

template <typename Facts>
void expect_strict(const std::string& file) {
  Table table = embedded_table(file);
  EXPECT_NO_THROW(Fields::decode<Facts>({&table})) << file;
  for_each_misspelling(table, [&](const std::string& key) {
    EXPECT_THAT([&] { Fields::decode<Facts>({&table}); }, ThrowsMessage<InputError>(HasSubstr(key + "x`")));
  });
}

TEST(Tables, BuiltInFactsDecodeAndNoMisspeltKeyDoes) {
  expect_strict<AdjustmentFacts>("adjustments.toml");
  expect_strict<LocationFacts>("locations.toml");
  expect_strict<MacosFacts>("macos.toml");
  expect_strict<NativeFacts>("native.toml");
  expect_strict<PythonFacts>("python.toml");
  expect_strict<StandardModules>("standard_modules.toml");
  expect_strict<WheelFacts>("wheel_libraries.toml");
  expect_strict<WindowsFacts>("windows.toml");
}

TEST(GpuNames, AreKnownByTheNamesThatPeopleAndNvidiaSmiUse) {
  const Knowledge tables;
  const std::vector<std::pair<const char*, const char*>> cases = {
      {"GeForce 9400M", "1.1"},
      {"Tesla K80", "3.7"},
      {"Tesla K40m", "3.5"},
      {"Quadro K620", "5.0"},
      {"GTX 970", "5.2"},
      {"Tesla P100-PCIE-16GB", "6.0"},
      {"1080ti", "6.1"},
      {"NVIDIA GeForce GTX 1060 6GB", "6.1"},
      {"Tesla V100-SXM2-32GB", "7.0"},
      {"t4", "7.5"},
      {"GTX 1650", "7.5"},
      {"Quadro RTX 6000", "7.5"},
      {"NVIDIA A100-SXM4-80GB", "8.0"},
      {"A10G", "8.6"},
      {"NVIDIA GeForce RTX 3050 Ti Laptop GPU", "8.6"},
      {"RTX 2050", "8.6"},
      {"RTX A6000", "8.6"},
      {"NVIDIA RTX 6000 Ada Generation", "8.9"},
      {"L4", "8.9"},
      {"NVIDIA H100 80GB HBM3", "9.0"},
      {"H200", "9.0"},
      {"B200", "10.0"},
      {"rtx5090", "12.0"},
      {"5070 Ti", "12.0"},
      {"NVIDIA RTX PRO 6000 Blackwell Server Edition", "12.0"},
      {"DGX Spark", "12.1"}};
  for (const auto& [name, capability] : cases) {
    EXPECT_EQ(std::get<NvidiaGpu>(described_gpu(tables, name)).capability,
              ComputeCapability::parse(capability))
        << name;
  }
  EXPECT_EQ(nvidia_gpu_with_id(tables, "1b06")->name, "GeForce GTX 1080 Ti");
}

TEST(GpuNames, AreNeverGuessed) {
  const Knowledge tables;
  EXPECT_THAT([&] { described_gpu(tables, "GT 730"); },
              ThrowsMessage<InputError>(HasSubstr("names several GPUs")));
  EXPECT_THAT([&] { described_gpu(tables, "GTX 1080 Tii"); },
              ThrowsMessage<InputError>(HasSubstr("did you mean GeForce GTX 1080 Ti")));
  EXPECT_THROW(described_gpu(tables, "NVIDIA"), InputError);
}

TEST(CudaReleases, KnowDriversGpusAndPtx) {
  const Knowledge tables;
  const CudaReleases cuda(tables, Os::linux);
  EXPECT_EQ(cuda.find(*Version::parse("12.6.3"))->driver_floor.text(), "525.60.13");
  EXPECT_EQ(cuda.newest_for_driver(*Version::parse("535.104.05"))->version.text(), "12.2");
  EXPECT_EQ(cuda.with_ptx(*Version::parse("8.7"))->version.text(), "12.8");
  EXPECT_EQ(cuda.last_for_gpu({1, 1})->version.text(), "6.5");
  EXPECT_EQ(cuda.last_for_gpu({6, 1})->version.text(), "12.9");
  EXPECT_EQ(cuda.last_for_gpu({7, 5}), nullptr);
  EXPECT_EQ(cuda.find(*Version::parse("99.0")), nullptr);
  EXPECT_TRUE(driver_reaches(*Version::parse("525"), *Version::parse("525.60.13")));
  EXPECT_FALSE(driver_reaches(*Version::parse("525.53"), *Version::parse("525.60.13")));
}

}  // namespace
}  // namespace stackmend
