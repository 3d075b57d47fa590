#include "history/bounds.h"

#include <gmock/gmock.h>

#include <deque>
#include <random>

#include "base/format.h"

namespace stackmend {
namespace {

using testing::ElementsAre;
using Outcome = ReleaseChoice::Outcome;

struct MadeRelease {
  std::string version;
  Strings names;
  Strings requirements;
  std::string wheel = "py3-none-any";
  int numpy_abi = 0;
  std::vector<Parameter> parameters;  // of each of its names
};

class MadePackage : public PackageHistory {
 public:
  MadePackage(std::string name, std::vector<MadeRelease> made)
      : m_names{std::move(name)}, m_made(std::move(made)) {
    for (const MadeRelease& each : m_made) {
      m_releases.push_back({.version = *Version::parse(each.version),
                            .date = compose("2020-01-{}", 10 + m_releases.size()),
                            .numpy_abi = each.numpy_abi,
                            .wheel_tags = {each.wheel},
                            .requirements = &each.requirements});
    }
  }

  const std::string& name() const override { return m_names.front(); }
  const std::string& title() const override { return name(); }
  const Strings& import_names() const override { return m_names; }
  std::span<const PastRelease> releases() const override { return m_releases; }
  const PastRelease* find_release(std::string_view version) const override {
    const auto found = std::ranges::find(m_releases, Version::parse(version), &PastRelease::version);
    return found == m_releases.end() ? nullptr : &*found;
  }
  Definition look_up(const PastRelease& release, std::string_view dotted_name) const override {
    const MadeRelease& made = m_made[static_cast<size_t>(&release - m_releases.data())];
    if (!includes(made.names, after(dotted_name, "."))) return {Presence::missing};
    return {.presence = Presence::present, .signature = Signature{made.parameters}};
  }
  Lifetime lifetime_of(std::string_view) const override { return {}; }
  Strings names_ending_in(std::string_view) const override { return {}; }
  Strings names_in(std::string_view) const override { return {}; }

 private:
  Strings m_names;
  std::vector<MadeRelease> m_made;
  std::vector<PastRelease> m_releases;
};

class Bounds : public testing::Test, public History {
 protected:
  const std::string& date() const override { return m_date; }
  Strings package_names() const override { return {}; }
  std::optional<std::string_view> module_abbreviated_as(std::string_view) const override {
    return std::nullopt;
  }
  const PackageHistory* package(std::string_view name) const override {
    const auto found = std::ranges::find(m_packages, name, &MadePackage::name);
    return found == m_packages.end() ? nullptr : &*found;
  }
  std::vector<const PackageHistory*> providers_of(std::string_view dotted_name) const override {
    const PackageHistory* provider = package(before(dotted_name, "."));
    return provider != nullptr ? std::vector{provider} : std::vector<const PackageHistory*>();
  }

  void publish(std::string name, std::vector<MadeRelease> releases) {
    m_packages.emplace_back(std::move(name), std::move(releases));
  }

  // With the requirements of that release, if it is published.
  void install(const std::string& name, const std::string& version, Strings lines = {}) {
    const PastRelease* release = package(name) != nullptr ? package(name)->find_release(version) : nullptr;
    if (release != nullptr) lines = *release->requirements;
    Installation::Package& installed = m_installed.packages[name] = {version};
    for (const std::string& line : lines) installed.requirements.push_back(*parse_requirement(line));
  }

  ReleaseChoice choose(const Strings& names) const {
    std::vector<ApiNeed> needs;
    for (const std::string& name : names) needs.push_back({.name = name, .user = "app"});
    return choose_releases(*this, needs, m_installed);
  }

  void publish_lib() {
    publish("lib", {{"0.9", {}},
                    {"1.0", {"old"}},
                    {"1.1.0", {"old", "older"}},
                    {"1.2.0", {"old"}},
                    {"1.2.1", {"old"}},
                    {"2.0.0", {"new"}},
                    {"2.0.1", {"new"}},
                    {"2.1.0", {"new"}}});
  }

  std::string m_date = "2021-01-01";
  std::deque<MadePackage> m_packages;
  Installation m_installed{.target = {.python = Version::parse("3.12.1")}, .markers = {{"extra", ""}}};
};

TEST_F(Bounds, ARemovedNameGetsTheLastReleaseThatHasIt) {
  publish_lib();
  install("lib", "2.1.0");
  EXPECT_THAT(choose({"lib.old"}).requirements(), ElementsAre("lib<2"));
  EXPECT_THAT(choose({"lib.old", "lib.older"}).requirements(), ElementsAre("lib<1.2"));
  EXPECT_EQ(
      find_change(*package("lib"), {.name = "lib.old"}, Version::parse("2.1")).removed_in->version.text(),
      "2.0.0");
}

TEST_F(Bounds, ANameThatCameLaterGetsTheFirstSeriesThatHasIt) {
  publish_lib();
  install("lib", "1.0");
  EXPECT_THAT(choose({"lib.new"}).requirements(), ElementsAre("lib>=2,<2.1"));
}

TEST_F(Bounds, WithoutAnInstalledReleaseBothEndsAreGiven) {
  publish_lib();
  EXPECT_THAT(choose({"lib.old"}).requirements(), ElementsAre("lib>=1,<2"));
  EXPECT_THAT(choose({"lib.new"}).requirements(), ElementsAre("lib>=2"));
}

TEST_F(Bounds, NothingIsGuessed) {
  publish_lib();
  install("lib", "2.1.0");
  for (const char* name : {"lib.never", "lib.new", "other.old"})
    EXPECT_EQ(choose({name}).outcome, Outcome::beyond_history) << name;
}

TEST_F(Bounds, ANeedThatContradictsAnEarlierOneIsLeftOut) {
  publish_lib();
  install("lib", "0.9");
  const ReleaseChoice choice = choose({"lib.new", "lib.old"});
  EXPECT_THAT(choice.requirements(), ElementsAre("lib>=2,<2.1"));
  EXPECT_EQ(choice.met.size(), 1U);
}

TEST_F(Bounds, DependentsMoveWithItAndUnknownOnesAreNamed) {
  publish_lib();
  publish("vision", {{"4.10", {}, {"lib"}}, {"4.11.0.86", {}, {"lib>=1"}}, {"4.12.0.88", {}, {"lib>=2"}}});
  install("lib", "2.1.0");
  install("vision", "4.12.0.88");
  install("stranger", "1", {"lib>=2"});
  install("content", "1", {"lib>=1"});
  EXPECT_THAT(choose({"lib.old"}).requirements(), ElementsAre("lib<2", "vision<4.12", "stranger"));
}

TEST_F(Bounds, TheUserAndPinnedPackagesStay) {
  publish_lib();
  install("lib", "2.1.0");
  install("app", "1", {"lib>=2"});
  EXPECT_EQ(choose({"lib.old"}).obstacle, "app 1 requires lib>=2");
  install("app", "1", {"lib"});
  m_installed.pins["lib"] = "!=1.2.*";
  EXPECT_THAT(choose({"lib.old"}).requirements(), ElementsAre("lib<1.2"));
  install("stranger", "1", {"lib>=2"});
  m_installed.pins["stranger"] = "==1";
  EXPECT_EQ(choose({"lib.old"}).outcome, Outcome::conflict);
}

TEST_F(Bounds, ABuildForNumpy1BringsNumpy1) {
  publish("numpy", {{"1.26.4"}, {"2.0.0"}});
  publish("frames", {{"1.5", {"append"}, {"numpy>=1"}, "py3-none-any", 1}, {"2.0"}});
  install("numpy", "2.0.0");
  install("frames", "2.0");
  EXPECT_THAT(choose({"frames.append"}).requirements(), ElementsAre("frames<2", "numpy<2"));
}

TEST_F(Bounds, ACompanionInAnExtraKeepsInStep) {
  publish("core", {{"1.0"}, {"1.1"}, {"2.0"}});
  publish("front", {{"1.0", {"old"}, {"core==1.0; extra == 'cpu'"}}, {"2.0", {}, {"core==2.0"}}});
  install("core", "2.0");
  install("front", "2.0");
  EXPECT_THAT(choose({"front.old"}).requirements(), ElementsAre("front<2", "core<1.1"));
}

TEST_F(Bounds, WithoutAWheelTheAdviceIsTheNearestPython) {
  publish("lib", {{"1.0", {"old"}, {}, "cp39-cp39-linux_x86_64"},
                  {"1.1", {"old"}, {}, "cp310-cp310-linux_x86_64"},
                  {"2.0"}});
  install("lib", "2.0");
  const ReleaseChoice choice = choose({"lib.old"});
  EXPECT_EQ(choice.outcome, Outcome::no_wheel);
  EXPECT_EQ(choice.python, Version::parse("3.10"));
  m_installed.target.python = Version::parse("3.9.2");
  EXPECT_THAT(choose({"lib.old"}).requirements(), ElementsAre("lib<1.1"));
}

TEST_F(Bounds, ACallIsHeldToTheSignature) {
  using enum Parameter::Kind;
  const auto with = [](std::string version, std::vector<Parameter> parameters) {
    return MadeRelease{.version = std::move(version), .names = {"f"}, .parameters = std::move(parameters)};
  };
  publish("lib", {with("1", {{"a"}, {"b"}, {"gone"}}), with("2", {{"a"}, {"b"}, {"rest", var_keyword}}),
                  with("3", {{"a"}, {"b", keyword_only}}), with("4", {{"a"}, {"b", keyword_only, true}})});
  install("lib", "4");
  const auto bound_for = [&](ApiNeed call) {
    call.kind = ApiNeed::Kind::call;
    call.name = "lib.f";
    return choose_releases(*this, {call}, m_installed).requirements();
  };
  EXPECT_THAT(bound_for({.keywords = {"gone"}}), ElementsAre("lib<2"));
  EXPECT_THAT(bound_for({.positional_count = 2}), ElementsAre("lib<3"));
  EXPECT_THAT(bound_for({.omitted = {"b"}}), ElementsAre("lib<4"));
}

TEST_F(Bounds, AnUpgradeIsOneThatCameAfterTheChange) {
  publish_lib();
  publish("app", {{"1"}, {"2", {}, {"lib"}}, {"3", {}, {"lib>=9"}}});
  install("lib", "2.1.0");
  install("app", "1");
  EXPECT_THAT(choose_upgrade(*this, "app", "2020-01-10", "lib", m_installed).requirements(),
              ElementsAre("app==2"));
  EXPECT_FALSE(choose_upgrade(*this, "app", "2020-01-11", "lib", m_installed).is_found());
}

// The oracle is an installer that takes the newest release which each specifier admits.
TEST_F(Bounds, RandomChoicesBreakNoRequirement) {
  constexpr unsigned k_packages = 6, k_releases = 6;
  std::mt19937 random(15);
  size_t with_followers = 0;
  for (int round = 0; round < 200; ++round) {
    m_packages.clear();
    for (unsigned index = 0; index < k_packages; ++index) {
      std::vector<MadeRelease> releases;
      for (unsigned minor = 0; minor < k_releases; ++minor) {
        MadeRelease& release = releases.emplace_back(MadeRelease{compose("1.{}", minor)});
        if (minor + 1 < k_releases && random() % 3 == 0) release.names = {"name"};
        if (index > 0)
          release.requirements = {compose("p{}>=1.{}", random() % index, random() % (minor + 1))};
      }
      publish(compose("p{}", index), releases);
      install(compose("p{}", index), releases.back().version);
    }
    const ReleaseChoice choice = choose({"p0.name"});
    with_followers += choice.bounds.size() > 1 ? 1 : 0;
    for (const VersionBound& bound : choice.bounds) {
      for (const PastRelease& release : package(bound.package)->releases()) {
        if (meets_specifier(release.version.text(), bound.specifier) == true)
          install(bound.package, release.version.text());
      }
    }
    const PastRelease& taken = *package("p0")->find_release(m_installed.packages["p0"].version);
    EXPECT_EQ(gives(*package("p0"), taken, {.name = "p0.name"}) == Presence::present, choice.is_found());
    for (const auto& [name, installed] : m_installed.packages) {
      for (const Requirement& each : installed.requirements)
        EXPECT_EQ(meets_specifier(m_installed.packages[each.key()].version, each.specifier), true) << round;
    }
  }
  EXPECT_GT(with_followers, 50U);
}

}  // namespace
}  // namespace stackmend
