#include "base/amd_target.h"

#include "base/format.h"

namespace stackmend {
namespace {

constexpr std::string_view k_hex_digits = "0123456789abcdef";

bool is_processor_name(std::string_view name) {
  constexpr size_t k_longest = 24;
  if (!name.starts_with("gfx") || name.size() > k_longest) return false;
  const std::string_view number = before(name.substr(3), "-generic");
  if (number.empty() || !is_digit(number[0])) return false;
  if (name.ends_with("-generic")) return number.find_first_not_of("0123456789-") == std::string_view::npos;
  const bool has_three_numbers = name.size() == 6 || (name.size() == 7 && is_digit(name[4]));
  return has_three_numbers && name.find_first_not_of(k_hex_digits, 3) == std::string_view::npos;
}

std::string feature_text(std::string_view name, std::optional<bool> state) {
  return state ? compose(":{}{}", name, *state ? '+' : '-') : "";
}

}  // namespace

std::optional<AmdTarget> AmdTarget::parse(std::string_view text) {
  const std::vector<std::string_view> parts = split(text, ':');
  if (parts.empty() || !is_processor_name(parts[0])) return std::nullopt;
  AmdTarget target{std::string(parts[0])};
  for (size_t i = 1; i < parts.size(); ++i) {
    const bool is_on = parts[i].ends_with('+');
    if (!is_on && !parts[i].ends_with('-')) return std::nullopt;
    const std::string_view name = parts[i].substr(0, parts[i].size() - 1);
    if (name == "sramecc") target.sramecc = is_on;
    if (name == "xnack") target.xnack = is_on;
  }
  return target;
}

std::optional<AmdTarget> AmdTarget::with_version(long long major, long long minor, long long step) {
  if (major < 1 || major > 63 || minor < 0 || minor > 255 || step < 0 || step > 255) return std::nullopt;
  return AmdTarget{compose("gfx{}{:x}{:x}", major, minor, step)};
}

std::optional<AmdTarget> AmdTarget::parse_override(std::string_view text) {
  std::vector<long long> numbers;
  for (const std::string_view part : split(text, '.')) numbers.push_back(parse_number(part).value_or(-1));
  return numbers.size() == 3 ? with_version(numbers[0], numbers[1], numbers[2]) : std::nullopt;
}

std::string AmdTarget::text() const {
  return processor + feature_text("sramecc", sramecc) + feature_text("xnack", xnack);
}

std::string AmdTarget::override_value() const {
  const size_t size = processor.size();
  return compose("{}.{}.{}", processor.substr(3, size - 5), k_hex_digits.find(processor[size - 2]),
                 k_hex_digits.find(processor[size - 1]));
}

bool AmdTarget::has_features_of(const AmdTarget& gpu) const {
  const auto agree = [](std::optional<bool> left, std::optional<bool> right) {
    return !left || !right || left == right;
  };
  return agree(sramecc, gpu.sramecc) && agree(xnack, gpu.xnack);
}

std::string list_processors(const std::vector<AmdTarget>& targets) {
  Strings names;
  for (const AmdTarget& target : targets) add_once(names, target.processor);
  std::sort(names.begin(), names.end(), [](const std::string& left, const std::string& right) {
    return std::pair(left.size(), left) < std::pair(right.size(), right);
  });
  return join(names, " ");
}

}  // namespace stackmend
