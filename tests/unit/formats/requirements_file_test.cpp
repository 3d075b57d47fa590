#include "formats/requirements_file.h"

#include <gmock/gmock.h>

#include <random>

#include "base/format.h"
#include "formats/lock_file.h"
#include "formats/timestamp.h"

namespace stackmend {
namespace {

TEST(RequirementsFile, NamesWhatAUrlOrAPathHolds) {
  const auto lines = parse_requirements_file(
      "-e git+https://host/a.git@v1#egg=Alpha\n./w/beta-1.0-py3-none-any.whl ; os_name == 'nt'\n.\n"
      "gamma @ https://u:${KEY}@host/g.zip\n-f C:\\wheels --no-index\n-i https://host/${KEY}\n",
      {{"KEY", "k"}});
  ASSERT_EQ(lines.size(), 7U);
  EXPECT_TRUE(lines[0].is_editable && lines[0].requirement.key() == "alpha");
  EXPECT_TRUE(lines[1].requirement.name == "beta" && lines[1].requirement.marker == "os_name == 'nt'");
  EXPECT_TRUE(lines[2].requirement.name.empty() && lines[2].requirement.url == ".");
  EXPECT_TRUE(lines[3].requirement.url == "https://u:k@host/g.zip" && !lines[3].may_be_secret);
  EXPECT_TRUE(lines[4].value == "C:\\wheels" && lines[5].option == "--no-index");
  EXPECT_TRUE(lines[6].may_be_secret);
}

TEST(RequirementsFile, ReadsTheSameHoweverItIsLaidOut) {
  std::mt19937 random(13);
  const auto one_of = [&](const Strings& choices) { return choices[random() % choices.size()]; };
  for (int round = 0; round < 500; ++round) {
    const std::string end = one_of({"\n", "\r\n"});
    const auto gap = [&] { return one_of({" ", "  ", " \\" + end + "    ", "\t"}); };
    const std::string version = std::to_string(random() % 100);
    const std::string text =
        one_of({"", "# a comment \\" + end, end}) + one_of({"-c ", "-c", "--constraint=", "--constr "}) +
        one_of({"c.txt", "'c.txt'", "${FILE}"}) + end + "lib" + one_of({"", gap()}) + "==" + version + gap() +
        one_of({"--hash=", "--hash "}) + "sha256:AB" + one_of({"", " # --hash=md5:00"}) + end;
    const auto lines = parse_requirements_file(text, {{"FILE", "c.txt"}});
    ASSERT_EQ(lines.size(), 2U) << text;
    EXPECT_EQ(lines[0].option + " " + lines[0].value, "--constraint c.txt") << text;
    EXPECT_EQ(lines[1].requirement.text(), "lib==" + version) << text;
    EXPECT_EQ(lines[1].hashes, Strings{"sha256:ab"}) << text;
    EXPECT_EQ(lines[1].number, lines[0].number + 1) << text;
  }
}

TEST(Specifiers, OverlapExactlyIfSomeVersionMeetsBoth) {
  std::mt19937 random(13);
  const auto clause = [&] {
    const char* forms[] = {"<{}.{}",  "<={}.{}", ">{}.{}",    ">={}.{}",  "=={}.{}",
                           "!={}.{}", "~={}.{}", "=={}.{}.*", "!={}.{}.*"};
    const unsigned form = random() % 9, major = random() % 3, minor = random() % 3;
    return compose(fmt::runtime(forms[form]), major, minor);
  };
  for (int round = 0; round < 500; ++round) {
    const std::string first = clause() + "," + clause(), second = clause();
    bool is_met = false;
    for (int each = 0; each < 32; ++each)
      is_met |= *meets_specifier(compose("{}.{}.{}", each / 8, each / 2 % 4, each % 2), first + "," + second);
    EXPECT_EQ(specifiers_overlap(first, second), is_met) << first << " and " << second;
  }
}

TEST(Timestamps, AreReadAsTheyAreWritten) {
  std::mt19937 random(13);
  for (int round = 0; round < 500; ++round) {
    const int64_t time = random();
    EXPECT_EQ(parse_timestamp(timestamp_text(time)), time);
  }
  EXPECT_EQ(parse_timestamp("1970-01-02T01:30:00.25+01:30"), 86400);
  EXPECT_EQ(parse_timestamp("2023-02-29"), std::nullopt);
  EXPECT_EQ(parse_duration("P1DT1M"), 86460);
  EXPECT_EQ(parse_duration("1 week, 2h"), 7 * 86400 + 7200);
  EXPECT_EQ(parse_duration("P1M"), std::nullopt);
}

TEST(CondaLocks, GiveEachPackageWhateverLiesBetween) {
  std::mt19937 random(13);
  for (int round = 0; round < 100; ++round) {
    const std::string name = random() % 2 == 0 ? "lib" : "lib-with-dashes",
                      version = compose("1.{}", random() % 50);
    const Strings entries = {compose("- conda: https://host/linux-64/{}-{}-h0_1.conda\n", name, version),
                             compose("- name: {}\n  version: '{}'\n  manager: conda\n", name, version)};
    const auto packages = parse_conda_lock(
        "environments:\n  default:\n    packages:\n      - conda: a/b-1-0.conda\npackages:\n" +
        entries[random() % 2] + "  depends:\n  - name: other\n");
    ASSERT_EQ(packages.size(), 1U);
    EXPECT_TRUE(packages[0].name == name && packages[0].version == version && packages[0].is_condas &&
                packages[0].line == 6);
  }
}

}  // namespace
}  // namespace stackmend
