#include "formats/http_date.h"

#include <gtest/gtest.h>

#include <ctime>
#include <random>

namespace stackmend {
namespace {

TEST(HttpDate, ReadsWhatTheCLibraryWrites) {
  std::mt19937 random(21);
  for (int round = 0; round < 1000; ++round) {
    const auto time = static_cast<std::time_t>(random() / 2);
    for (const char* form :
         {"%a, %d %b %Y %H:%M:%S GMT", "%A, %d-%b-%y %H:%M:%S GMT", "%a %b %d %H:%M:%S %Y"}) {
      char text[64] = {};
      std::strftime(text, sizeof text, form, std::gmtime(&time));
      EXPECT_TRUE(parse_http_date(text) == std::chrono::sys_seconds(std::chrono::seconds(time))) << text;
    }
  }
}

TEST(HttpDate, RefusesWhatIsNone) {
  for (const char* text : {"", "120", "soon", "Sun, 31 Nov 1994 08:49:37 GMT", "Sun, 06 Nov 1994 08:49 GMT"})
    EXPECT_FALSE(parse_http_date(text)) << text;
}

}  // namespace
}  // namespace stackmend
