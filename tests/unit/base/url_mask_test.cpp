#include "base/url_mask.h"

#include <gmock/gmock.h>

#include <random>

#include "formats/url.h"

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

TEST(UrlLogin, LeavesNoPieceInAnyShownFormWhereverElseAnAtSignStands) {
  std::mt19937 random(14);
  const std::string_view pieces[] = {"QQ", "QQ", "Q.QQ", "12", "/", "@", ":", "#", "?"};
  const std::pair<const char*, const char*> forms[] = {{"https://me:", "@a.example/simple/lib/"},
                                                       {"https://me:", "@a.example:8/feed@QQ/simple"},
                                                       {"git+https://me:", "@a.example/me/lib.git"}};
  for (int round = 0; round < 10000; ++round) {
    const auto [head, tail] = forms[round % std::size(forms)];
    std::string text = head;
    for (auto count = random() % 7; count-- > 0;) text += pieces[random() % std::size(pieces)];
    text += tail;
    const std::optional<Url> url = Url::parse(text);
    const std::string cut = without_credentials(text);
    for (const std::string& shown : {replace_all(shown_without_credentials(text), "feed@QQ", ""),
                                     mask_urls(text), mask_urls(cut), url ? url->shown() : ""})
      EXPECT_FALSE(contains(lower(shown), "qq")) << text << " is shown as " << shown;
  }
}

TEST(UrlLogin, EndsWhereAnInstallerEndsItUnlessThatLeavesNoHost) {
  const std::pair<const char*, const char*> cases[] = {
      {"https://me:p@ss@a.example/x", "https://a.example/x"},
      {"https://me:a/b?c#d@a.example/x", "https://a.example/x"},
      {"https://me:pw@a.example/feed@Release/simple", "https://a.example/feed@Release/simple"},
      {"https://nexus:8081/me@b.example/simple", "https://nexus:8081/me@b.example/simple"},
      {"file:///wheels/me@b.example/x", "file:///wheels/me@b.example/x"}};
  for (const auto& [text, rest] : cases) {
    EXPECT_EQ(without_credentials(text), rest);
    EXPECT_EQ(Url::parse(text)->text(), rest);
  }
  EXPECT_EQ(shown_without_credentials("x @ git+http://me:pw@nexus:8/x@v1"), "x @ git+http://nexus:8/x@v1");
  EXPECT_EQ(shown_without_credentials("x @ https://me:12/pw@a.example/x"), "x @ https://***");
}

}  // namespace
}  // namespace stackmend
