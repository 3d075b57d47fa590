#include "formats/offload_bundle.h"

#include <gmock/gmock.h>

#include <random>

namespace stackmend {
namespace {

std::string little_endian_word(uint64_t number) {
  return {reinterpret_cast<const char*>(&number), sizeof number};
}

std::string bundle_for(const std::vector<AmdTarget>& targets) {
  Strings ids = {"host-x86_64-unknown-linux-gnu-"};
  for (const AmdTarget& target : targets) ids.push_back("hipv4-amdgcn-amd-amdhsa--" + target.text());
  std::string bundle = "__CLANG_OFFLOAD_BUNDLE__" + little_endian_word(ids.size());
  constexpr uint64_t k_code_start = 1024;
  for (const std::string& id : ids)
    bundle += little_endian_word(k_code_start) + little_endian_word(4) + little_endian_word(id.size()) + id;
  bundle.resize(k_code_start);
  return bundle + "code";
}

TEST(OffloadBundle, GivesBackRandomTargetsAndNoticesEveryCut) {
  std::mt19937 random(19);
  const std::optional<bool> states[] = {std::nullopt, true, false};
  for (int round = 0; round < 200; ++round) {
    std::vector<AmdTarget> all;
    std::string section;
    for (size_t bundles = 1 + random() % 3; bundles > 0; --bundles) {
      std::vector<AmdTarget> targets(1 + random() % 5);
      for (AmdTarget& target : targets) {
        target = *AmdTarget::with_version(9 + random() % 4, random() % 16, random() % 16);
        EXPECT_EQ(AmdTarget::parse_override(target.override_value()), target);
        target.sramecc = states[random() % 3];
        target.xnack = states[random() % 3];
        add_once(all, target);
      }
      section += std::string(random() % 100, '\0') + bundle_for(targets);
    }
    const AmdDeviceCode code = read_offload_bundles(section);
    EXPECT_FALSE(code.is_damaged);
    EXPECT_EQ(code.targets, all);
    EXPECT_TRUE(read_offload_bundles(section.substr(0, section.size() - 1 - random() % 1000)).is_damaged);
  }
}

TEST(OffloadBundle, AnOverrideIsThreeDecimalNumbers) {
  EXPECT_EQ(AmdTarget::parse_override("9.0.10")->processor, "gfx90a");
  for (const char* text : {"", "10.3", "gfx1030", "10.3.0.0", "9.0.a", "64.0.0"})
    EXPECT_FALSE(AmdTarget::parse_override(text)) << text;
}

}  // namespace
}  // namespace stackmend
