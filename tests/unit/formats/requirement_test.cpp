#include "formats/requirement.h"

#include <gmock/gmock.h>

namespace stackmend {
namespace {

TEST(Version, FollowsTheOrderOfPep440) {
  const Strings ascending = {"0.9",       "1.0.dev1", "1.0a1.dev2", "1.0a1", "1.0b2",
                             "1.0rc1",    "1.0",      "1.0+cu118",  "1.0+5", "1.0.post1.dev1",
                             "1.0.post1", "1.0.10",   "1!0.1"};
  for (size_t i = 1; i < ascending.size(); ++i) {
    EXPECT_TRUE(Version::parse(ascending[i - 1]).value() < Version::parse(ascending[i]).value())
        << ascending[i];
  }
  EXPECT_TRUE(Version::parse("v1.0-ALPHA.1").value() == Version::parse("1.0.0a1").value());
  EXPECT_FALSE(Version::parse("1.0-final"));
}

TEST(Specifier, FollowsPep440) {
  EXPECT_EQ(meets_specifier("2.1.0+cu121", "==2.1.0"), true);
  EXPECT_EQ(meets_specifier("2.1.0+cu121", "==2.1.0+cpu"), false);
  EXPECT_EQ(meets_specifier("1.4.5", "~=1.4.2"), true);
  EXPECT_EQ(meets_specifier("1.5", "~=1.4.2"), false);
  EXPECT_EQ(meets_specifier("2.0rc1", "<2.0"), false);
  EXPECT_EQ(meets_specifier("2.0.post1", ">2.0"), false);
  EXPECT_EQ(meets_specifier("3.20.1", ">=3.9, !=3.20.*"), false);
  EXPECT_EQ(meets_specifier("nightly", ">=1"), std::nullopt);
}

TEST(Requirement, SplitsIntoItsParts) {
  const Requirement parsed = parse_requirement("Foo_Bar[x, y] (>=1.0, <2) ; python_version < '3.9'").value();
  EXPECT_EQ(parsed.key(), "foo-bar");
  EXPECT_THAT(parsed.extras, testing::ElementsAre("x", "y"));
  EXPECT_EQ(parsed.specifier, ">=1.0,<2");
  EXPECT_EQ(parsed.marker, "python_version < '3.9'");
  EXPECT_EQ(parse_requirement("a @ file:///x;y ; os_name == 'nt'").value().marker, "os_name == 'nt'");
  EXPECT_FALSE(parse_requirement("--index-url x"));
}

TEST(Marker, ComparesVersionsAsVersionsAndKeepsUnknownsApart) {
  const MarkerVariables linux_311 = {{"python_version", "3.11"}, {"sys_platform", "linux"}, {"extra", ""}};
  EXPECT_EQ(evaluate_marker("python_version > '3.9' and (sys_platform != 'win32')", linux_311), true);
  EXPECT_EQ(evaluate_marker("'win' not in sys_platform and extra == 'test'", linux_311), false);
  EXPECT_EQ(evaluate_marker("platform_release > '20'", linux_311), std::nullopt);
  EXPECT_EQ(evaluate_marker("platform_release > '20' and sys_platform == 'darwin'", linux_311), false);
  EXPECT_EQ(evaluate_marker("python_version >", linux_311), std::nullopt);
}

}  // namespace
}  // namespace stackmend
