#include <gmock/gmock.h>

#include <random>

#include "formats/zstd_frames.h"
#include "history/signatures.h"
#include "history/stored_history.h"
#include "support/history_text.h"

namespace stackmend {
namespace {

class MadeHistory {
 public:
  // Bars stand for tabs.
  explicit MadeHistory(std::string_view modules)
      : m_file(history_file_with(replace_all(modules, "|", "\t"))),
        m_history(open_history([this](std::string_view name) {
          return name == "packages.tsv" ? "2027-01-01\nlib\tLib\tlib\t\t\nlib-cpu\tLib\t\t\tlib\n"
                                        : std::string_view(m_file);
        })) {}

  const PackageHistory& lib(std::string_view name = "lib") const { return *m_history->package(name); }
  Definition in(size_t release, std::string_view name) const {
    return lib().look_up(lib().releases()[release], name);
  }

  // A character for each release: + present, - missing, ? unknown.
  std::string presence(std::string_view name, std::string_view package = "lib") const {
    std::string marks;
    for (const PastRelease& release : lib(package).releases())
      marks += std::string_view("+-?")[static_cast<size_t>(lib(package).look_up(release, name).presence)];
    return marks;
  }

 private:
  std::string m_file;
  std::unique_ptr<History> m_history;
};

TEST(History, OnlyANameThatAnotherReleaseHasIsMissing) {
  const MadeHistory made(
      "lib\n||0-|m\n|old|0-1|v\n|vague|0-1|v|1-2|?\nlib.open\n||0-1|m|1-|m?\n|old|0-1|v\nlib.sub\n||1-|m\n");
  EXPECT_EQ(made.presence("lib.old"), "+--?");
  EXPECT_EQ(made.presence("lib.old", "Lib_CPU"), "+--?");
  EXPECT_EQ(made.presence("lib.never"), std::string(4, '?'));
  EXPECT_EQ(made.presence("lib.vague"), "+?-?");
  EXPECT_FALSE(made.lib().lifetime_of("lib.vague").runs.at(0).is_removal_exact);
  EXPECT_TRUE(made.lib().lifetime_of("lib.old").runs.at(0).is_removal_exact);
  EXPECT_EQ(made.presence("lib.open.old"), "+" + std::string(3, '?'));
  EXPECT_EQ(made.presence("lib.sub"), "-++?");
  EXPECT_EQ(made.in(0, "lib.sub.anything").home, "lib.sub");
}

TEST(History, FollowsReexportsAndBases) {
  const MadeHistory made(
      "lib\n||0-|m\n|Model|0-|=lib.core.\n|run|0-|=lib.run.\n|Path|0-|=pathlib.\n"
      "lib.core\n||0-|m\n|Base|0-|c\n|.fit|0-2|f(x)\n|Mixed|0-|cother.Thing\n|.fit|0-1|f()\n|Model|0-|c."
      "Base\n"
      "|Settable|0-|c?\n|.append|0-1|f()\n|.size|0-1|v\n"
      "lib.run\n||0-|m\n|run|0-|f(a,/,b=,*,c,**more)\n");
  EXPECT_EQ(made.presence("lib.Model.fit"), "++-?");
  EXPECT_EQ(made.in(0, "lib.Model.fit").home, "lib.core.Base.fit");
  EXPECT_EQ(made.in(1, "lib.core.Mixed.fit").presence, Presence::unknown);
  EXPECT_EQ(made.presence("lib.core.Settable.append"), "+--?");
  EXPECT_EQ(made.in(1, "lib.core.Settable.size").presence, Presence::unknown);
  EXPECT_EQ(made.in(0, "lib.Path").home, "pathlib.Path");
  EXPECT_EQ(made.in(0, "lib.Path.home").presence, Presence::unknown);
  const Definition run = made.in(0, "lib.run");
  ASSERT_TRUE(run.signature);
  std::vector<std::pair<int, bool>> shape;
  for (const Parameter& each : run.signature->parameters)
    shape.emplace_back(static_cast<int>(each.kind), each.is_required);
  EXPECT_EQ(shape, (std::vector<std::pair<int, bool>>{{0, true}, {1, false}, {2, true}, {4, false}}));
  EXPECT_THAT(made.lib().names_in("lib.Model"), testing::ElementsAre("fit"));
  EXPECT_THAT(made.lib().names_in("lib"), testing::ElementsAre("Model", "Path", "core", "run"));
}

TEST(History, ADataclassTakesTheFieldsOfItsBases) {
  const MadeHistory made(
      "lib\n||0-|m\n|A|0-|c\n|.__init__|0-1|d(x,old=)|1-|d(x)\n|B|0-|c.A\n|.__init__|0-|d(y=)\n");
  EXPECT_EQ(presence_of_parameter(made.in(0, "lib.B"), "old"), Presence::present);
  EXPECT_EQ(presence_of_parameter(made.in(1, "lib.B.__init__"), "old"), Presence::missing);
  EXPECT_EQ(presence_of_parameter(made.in(1, "lib.B"), "y"), Presence::present);
}

TEST(History, NamesTheChangesThatBreakCalls) {
  const MadeHistory made("lib\n||0-|m\n|f|0-1|f(a,b=,c=)|1-2|f(a,*,b)|2-|f~(a,*,b,d=)\n");
  EXPECT_THAT(breaking_changes(*made.in(0, "lib.f").signature, *made.in(1, "lib.f").signature),
              testing::ElementsAre("no longer lists c", "makes keyword-only: b", "requires b"));
  EXPECT_THAT(breaking_changes(*made.in(1, "lib.f").signature, *made.in(2, "lib.f").signature),
              testing::IsEmpty());
  EXPECT_EQ(presence_of_parameter(made.in(2, "lib.f"), "c"), Presence::unknown);
}

TEST(History, ANamesakeIsNoMove) {
  const MadeHistory made(
      "lib\n||0-|m\n|split|0-1|f(data,size=)\n|triu|0-1|f(m,k=)\n"
      "lib.other\n||0-|m\n|split|1-|=lib.tools._split.\n"
      "lib.sparse\n||0-|m\n|triu|0-|f(A,k=,format=)\n"
      "lib.tools\n||0-|m\n|split|1-|=lib.tools._split.\nlib.tools._split\n||1-|m\n|split|1-|f(data,size=)\n");
  EXPECT_EQ(made.lib().lifetime_of("lib.split").moved_to, "lib.tools.split");
  const Lifetime triu = made.lib().lifetime_of("lib.triu");
  EXPECT_EQ(triu.moved_to, "");
  ASSERT_EQ(triu.runs.size(), 1U);
  EXPECT_FALSE(triu.runs[0].is_addition);
  EXPECT_EQ(triu.runs[0].removed_in->version.text(), "2.0");
}

TEST(History, KnowsWhatInstallsWhere) {
  const MadeHistory made("");
  const auto installs = [&](std::string_view version, std::string_view python) {
    return made.lib().find_release(version)->installs_on({.python = Version::parse(python)});
  };
  EXPECT_TRUE(installs("1.0+cu121", "3.8.10"));
  EXPECT_FALSE(installs("1.0", "3.9"));
  EXPECT_FALSE(installs("2", "3.8.10"));
  EXPECT_TRUE(installs("2", "3.12"));
  EXPECT_FALSE(installs("3.0", "3.12"));
  EXPECT_EQ(made.lib().find_release("5.0"), nullptr);
  EXPECT_EQ(made.lib().releases()[0].numpy_abi, 1);
  EXPECT_THAT(*made.lib().releases()[0].requirements, testing::ElementsAre("numpy<2"));
}

TEST(History, RandomAliasesAndBasesEndAndNeverMakeAWrittenNameMissing) {
  std::mt19937 random(15);
  for (int round = 0; round < 200; ++round) {
    const auto any_name = [&] { return std::string(1, static_cast<char>('a' + random() % 5)); };
    std::string text = "lib\n||0-|m\n";
    std::map<std::string, size_t> ends;
    for (const std::string name : {"a", "b", "c", "d", "e"}) {
      const Strings values = {"=lib." + any_name(), "=lib." + any_name() + "." + any_name(),
                              "c." + any_name() + ",." + any_name(), "f(", "v"};
      ends[name] = 1 + random() % 3;
      text += "|" + name + "|0-" + std::to_string(ends[name]) + "|" + values[random() % values.size()] + "\n";
    }
    const MadeHistory made(text);
    for (const auto& [name, end] : ends) {
      EXPECT_EQ(made.presence("lib." + name), std::string(end, '+') + std::string(3 - end, '-') + "?")
          << text;
      EXPECT_THAT(made.presence("lib." + name + ".z"), testing::Not(testing::HasSubstr("+"))) << text;
    }
  }
}

TEST(ZstdFrames, RefusesWhatIsCutOffOrTooLarge) {
  const std::string text(300'000, 'x');
  const std::string frame = stored_zstd_frame(text);
  EXPECT_EQ(unpack_zstd(frame + "more", text.size()), text);
  EXPECT_EQ(unpack_zstd(frame, text.size() - 1), std::nullopt);
  EXPECT_EQ(unpack_zstd(frame.substr(0, 1000), text.size()), std::nullopt);
  EXPECT_EQ(first_zstd_frame(frame + frame).value_or("").size(), frame.size());
}

TEST(BuiltInHistory, EveryPackageHasOrderedReleasesThatWereRead) {
  for (const std::string& name : built_in_history().package_names()) {
    const PackageHistory& package = *built_in_history().package(name);
    const std::span<const PastRelease> releases = package.releases();
    EXPECT_FALSE(package.import_names().empty()) << name;
    EXPECT_TRUE(
        std::is_sorted(releases.begin(), releases.end(),
                       [](const PastRelease& a, const PastRelease& b) { return a.version < b.version; }))
        << name;
    const auto count =
        static_cast<size_t>(std::count_if(releases.begin(), releases.end(), [](const PastRelease& each) {
          return each.requirements != nullptr;
        }));
    EXPECT_GT(count * 2, releases.size()) << name;
  }
}

}  // namespace
}  // namespace stackmend
