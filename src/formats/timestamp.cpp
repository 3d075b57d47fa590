#include "formats/timestamp.h"

#include <chrono>
#include <ctime>

#include "base/format.h"

namespace stackmend {
namespace {

constexpr int64_t k_seconds_a_day = 86400;

// The digits at the start of the text; nothing if there are none, or too many for a date or a duration.
std::optional<int> take_digits(std::string_view& text) {
  constexpr size_t k_most_digits = 9;
  const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
  if (digits.empty() || digits.size() > k_most_digits) return std::nullopt;
  text.remove_prefix(digits.size());
  return static_cast<int>(*parse_number(digits));
}

std::optional<int> take_after(std::string_view& text, std::string_view separators, int most) {
  if (text.empty() || !contains(separators, text.substr(0, 1))) return std::nullopt;
  text.remove_prefix(1);
  const std::optional<int> number = take_digits(text);
  return number <= most ? number : std::nullopt;
}

std::optional<int64_t> seconds_in_unit(std::string_view unit) {
  if (is_one_of(unit, {"w", "wk", "wks", "week", "weeks"})) return 7 * k_seconds_a_day;
  if (is_one_of(unit, {"d", "day", "days"})) return k_seconds_a_day;
  if (is_one_of(unit, {"h", "hr", "hrs", "hour", "hours"})) return 3600;
  if (is_one_of(unit, {"m", "min", "mins", "minute", "minutes"})) return 60;
  if (is_one_of(unit, {"s", "sec", "secs", "second", "seconds"})) return 1;
  return std::nullopt;
}

}  // namespace

std::optional<int64_t> parse_timestamp(std::string_view text) {
  const std::optional<int> year = take_digits(text);
  const std::optional<int> month = take_after(text, "-", 12);
  const std::optional<int> day = take_after(text, "-", 31);
  if (!year || year > 9999 || !month || !day) return std::nullopt;
  const std::chrono::year_month_day date = std::chrono::year(*year) / *month / *day;
  std::optional<int> hour = 0, minute = 0, second = 0;
  if (!text.empty()) {
    hour = take_after(text, "Tt ", 23);
    minute = take_after(text, ":", 59);
    if (text.starts_with(':')) second = take_after(text, ":", 60);
    if (text.starts_with('.'))
      text.remove_prefix(std::min(text.find_first_not_of("0123456789", 1), text.size()));
  }
  if (!date.ok() || !hour || !minute || !second) return std::nullopt;
  if (text.empty()) {
    std::tm local{};
    local.tm_year = *year - 1900;
    local.tm_mon = *month - 1;
    local.tm_mday = *day;
    local.tm_hour = *hour;
    local.tm_min = *minute;
    local.tm_sec = *second;
    local.tm_isdst = -1;
    return std::mktime(&local);
  }
  const int64_t seconds = std::chrono::sys_days(date).time_since_epoch().count() * k_seconds_a_day +
                          *hour * 3600 + *minute * 60 + *second;
  if (is_one_of(text, {"Z", "z"})) return seconds;
  const int sign = text.starts_with('-') ? -1 : 1;
  const std::optional<int> offset_hours = take_after(text, "+-", 23);
  const std::optional<int> offset_minutes = take_after(text, ":", 59);
  if (!offset_hours || !offset_minutes || !text.empty()) return std::nullopt;
  return seconds - sign * (*offset_hours * 3600 + *offset_minutes * 60);
}

std::string timestamp_text(int64_t seconds) {
  const std::chrono::sys_seconds time{std::chrono::seconds(seconds)};
  const auto midnight = std::chrono::floor<std::chrono::days>(time);
  const std::chrono::year_month_day date(midnight);
  const int64_t rest = (time - midnight).count();
  return compose("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}Z", static_cast<int>(date.year()),
                 static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()), rest / 3600,
                 rest / 60 % 60, rest % 60);
}

std::optional<int64_t> parse_duration(std::string_view text) {
  constexpr size_t k_longest = 100;
  std::string plain = lower(trim(text));
  if (plain.starts_with('p')) {
    // Before the T, an M is a month.
    if (contains(before(plain, "t"), "m")) return std::nullopt;
    plain = replace_all(plain.substr(1), "t", "");
  }
  std::erase_if(plain, [](char c) { return c == ' ' || c == ','; });
  if (plain.empty() || plain.size() > k_longest) return std::nullopt;
  int64_t seconds = 0;
  for (std::string_view rest = plain; !rest.empty();) {
    const std::optional<int> count = take_digits(rest);
    const std::string_view unit = rest.substr(0, rest.find_first_of("0123456789"));
    const std::optional<int64_t> length = seconds_in_unit(unit);
    if (!count || !length) return std::nullopt;
    seconds += *count * *length;
    rest.remove_prefix(unit.size());
  }
  return seconds;
}

}  // namespace stackmend
