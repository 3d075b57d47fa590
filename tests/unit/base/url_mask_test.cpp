#include "base/url_mask.h"

#include <gmock/gmock.h>

#include <random>

namespace stackmend {
namespace {

TEST(UrlMask, KeepsTheHostAndWhatEveryIndexHas) {
  const std::pair<const char*, const char*> cases[] = {
      {"see https://me:pw@a.example:8/tk/simple/?q=1.", "see https://a.example:8/***/simple/."},
      {"'http://nexus/a/b/lib-1.0.tar.gz#md5=0'", "'http://nexus/***/lib-1.0.tar.gz'"},
      {"https://me@corp.example:ab/cd@a.example/simple", "https://a.example/simple"},
      {"https://me:two words@a.example/", "https://a.example/"},
      {"git+https://a.example:8/me/lib.git@v1.x", "git+https://a.example:8/***"},
      {"https://a.example/me@b.example/", "https://***"},
      {"https://me:cut-sho...", "https://***..."},
      {"[\"https://[::1]:8/a\",\"b\"]", "[\"https://[::1]:8/***\",\"b\"]"},
      {"https://download.pytorch.org/whl/cu121", "https://download.pytorch.org/whl/cu121"},
      {"exceeded with url: /tk/simple/lib/ (Caused", "exceeded with url: /***/simple/***/ (Caused"},
      {"file:///a@b, or an https:// address", "file:///a@b, or an https:// address"}};
  for (const auto& [text, masked] : cases) {
    EXPECT_EQ(mask_urls(text), masked);
    EXPECT_EQ(mask_urls(masked), masked);
  }
}

TEST(UrlMask, LeavesACommandUsable) {
  EXPECT_EQ(without_logins("-i https://a.example/q7Wz0xV3kLm9PbT2/team/"), "-i https://a.example/***/team/");
  EXPECT_EQ(without_logins("pip -i 'https://me:p/w@a.example/x?k=1#egg=y' z"),
            "pip -i 'https://a.example/x#egg=y' z");
  for (const char* command :
       {"pip install 'x @ git+ssh://git@a.example/me/x.git@main'",
        "pip install git+https://a.example/me/x@v1", "pip install git+http://nexus:8/me/x@feature/y",
        "pip -i https://${USER}:${WORD}@a.example/x/simple"})
    EXPECT_EQ(without_logins(command), command);
}

TEST(UrlMask, ShowsNoPieceOfAnyPassword) {
  std::mt19937 random(13);
  const std::string_view pieces[] = {"QQ", "QQ", "Q.QQ", "12", "/", "@", ":",
                                     "#",  "?",  "'",    "\"", ",", ")", "%2F"};
  for (int round = 0; round < 20000; ++round) {
    std::string password;
    for (auto count = random() % 7; count-- > 0;) password += pieces[random() % std::size(pieces)];
    const std::string text = "at https://me:" + password + "@a.example/simple and on";
    EXPECT_FALSE(contains(mask_urls(text), "Q") || contains(without_logins(text), "Q")) << text;
  }
}

}  // namespace
}  // namespace stackmend
