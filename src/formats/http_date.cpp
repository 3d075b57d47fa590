#include "formats/http_date.h"

#include <array>

#include "base/text.h"

namespace stackmend {

std::optional<std::chrono::sys_seconds> parse_http_date(std::string_view text) {
  namespace chrono = std::chrono;
  constexpr std::array<std::string_view, 12> k_months = {"jan", "feb", "mar", "apr", "may", "jun",
                                                         "jul", "aug", "sep", "oct", "nov", "dec"};
  constexpr long long k_last_year = 9999;
  const std::string plain = replace_all(lower(text), "-", " ");
  // The forms differ in their order, but the day always comes before the year.
  std::vector<long long> day_and_year;
  std::vector<long long> clock;
  unsigned month = 0;
  for (const std::string_view word : split_words(plain)) {
    if (const auto name = std::ranges::find(k_months, word); name != k_months.end()) {
      month = static_cast<unsigned>(name - k_months.begin()) + 1;
    } else if (contains(word, ":")) {
      for (const std::string_view part : split(word, ':')) clock.push_back(parse_number(part).value_or(-1));
    } else if (const std::optional<long long> number = parse_number(word)) {
      day_and_year.push_back(*number);
    }
  }
  const auto is_on_clock = [](long long number) { return number >= 0 && number <= 60; };
  if (clock.size() != 3 || !std::ranges::all_of(clock, is_on_clock) || day_and_year.size() < 2 ||
      day_and_year[0] > 31 || day_and_year[1] > k_last_year)
    return std::nullopt;
  auto year = static_cast<int>(day_and_year[1]);
  if (year < 100) year += year < 69 ? 2000 : 1900;
  const chrono::year_month_day date(chrono::year{year}, chrono::month{month},
                                    chrono::day{static_cast<unsigned>(day_and_year[0])});
  if (!date.ok()) return std::nullopt;
  return chrono::sys_days(date) + chrono::seconds((clock[0] * 60 + clock[1]) * 60 + clock[2]);
}

}  // namespace stackmend
