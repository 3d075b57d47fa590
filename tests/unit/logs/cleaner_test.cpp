#include "logs/cleaner.h"

#include <gmock/gmock.h>

#include "logs/code_page.h"
#include "logs/log_decoder.h"
#include "logs/wrapping.h"

namespace stackmend {
namespace {

using testing::ElementsAre;

Strings texts(const std::vector<LogLine>& lines) {
  Strings result;
  for (const LogLine& line : lines) result.push_back(line.text);
  return result;
}

TEST(Cleaner, RemovesSequencesButNoLineFeed) {
  EXPECT_EQ(without_escapes("\x1B[1;31merror\x1B[m\x1B[K: \x1B]8;;link\x1B\\x\x1B(B\n\x1B[\n"),
            "error: x\n\n");
  EXPECT_EQ(without_escapes("\\u001b[31merror^[[0m: [1mx [3/9] a[m]"), "error: x [3/9] a[m]");
}

TEST(Cleaner, TakesOffPrefixesInAnyOrderAndKeepsIndentation) {
  EXPECT_THAT(texts(clean_lines("2025-01-02T03:04:05.678Z #9 1.25 [rank0]:   File 'a'\n> # 3>x\n")),
              ElementsAre("  File \"a\"", "x"));
}

TEST(Cleaner, DropsOverwrittenProgressButNotAnOverwrittenMessage) {
  const std::vector<LogLine> lines = clean_lines("a\r\n 5%|#\rerror\r 9%|##\r\n");
  EXPECT_THAT(texts(lines), ElementsAre("a", "error", " 9%|##"));
  EXPECT_EQ(lines[2].number, 2U);
}

TEST(Cleaner, TellsQuotedSourceFromMessages) {
  const std::vector<LogLine> lines = clean_lines(
      "  File \"a.py\", line 1, in f\n    fail('no driver')\nError: x\n      4 a = 1\n----> 5 b = 2\nError: "
      "y\n");
  std::vector<bool> quoted;
  for (const LogLine& line : lines) quoted.push_back(line.is_source);
  EXPECT_THAT(quoted, ElementsAre(false, true, false, true, true, false));
}

TEST(Wrapping, JoinsAtATerminalsWidthFirst) {
  const std::string full = std::string(70, 'a') + " libfoo.so";
  EXPECT_THAT(texts(readings_of(clean_lines(full + "\n.1: gone\nnext\n"))[0]),
              ElementsAre(full + ".1: gone", "next"));
}

TEST(Wrapping, RepeatsOfOneLongLineAreNotJoinedFirst) {
  const std::string line = std::string(90, 'a') + "\n";
  EXPECT_EQ(readings_of(clean_lines(line + line + line))[0].size(), 3U);
}

TEST(CodePage, IsGuessedFromTheText) {
  EXPECT_EQ(from_code_page("\x83\x74\x83\x40\x83\x43\x83\x8B\x82\xF0\x8A\x4A\x82\xAF"), "ファイルを開け");
  EXPECT_EQ(from_code_page("\xD5\xD2\xB2\xBB\xB5\xBD\xD6\xB8\xB6\xA8\xB5\xC4"), "找不到指定的");
  EXPECT_EQ(from_code_page("\xA7\xE4\xA4\xA3\xA8\xEC\xAB\xFC\xA9\x77\xAA\xBA"), "找不到指定的");
  EXPECT_EQ(from_code_page("\xC3\xA3\xC0\xBB \xBC\xF6 \xBE\xF8\xBD\xC0\xB4\xCF\xB4\xD9"), "찾을 수 없습니다");
  EXPECT_EQ(from_code_page("\xCD\xE5 \xED\xE0\xE9\xE4\xE5\xED"), "Не найден");
  EXPECT_EQ(from_code_page("\x8D\xA5 \xAD\xA0\xA9\xA4\xA5\xAD"), "Не найден");
  EXPECT_EQ(from_code_page("module sp\xE9"
                           "cifi\xE9"),
            "module spécifié");
  EXPECT_EQ(from_code_page("ge\x94"
                           "ffnet"),
            "geöffnet");
}

TEST(CodePage, LeavesLinesInUtf8Alone) {
  EXPECT_EQ(from_code_page("日本語\n\x82\xDC\x82\xB9\x82\xF1\n"), "日本語\nません\n");
}

TEST(LogDecoder, ConvertsUtf16HoweverItArrives) {
  std::string bytes = "\xFF\xFE";
  std::string expected;
  for (int i = 0; i < 3000; ++i) {
    bytes.append("a\0\x3D\xD8\x00\xDE\n\0", 8);
    expected += "a😀\n";
  }
  std::string text;
  LogDecoder decoder("log", [&](std::string_view piece) { return !text.append(piece).empty(); });
  for (const char& byte : bytes) decoder.feed({&byte, 1});
  decoder.finish();
  EXPECT_EQ(text, expected);
}

}  // namespace
}  // namespace stackmend
