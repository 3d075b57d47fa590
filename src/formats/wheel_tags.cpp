#include "formats/wheel_tags.h"

#include "base/format.h"
#include "formats/requirement.h"

namespace stackmend {
namespace {

using TagFit = std::optional<long long>;

Strings tag_set(std::string_view text) {
  Strings tags;
  for (const std::string_view tag : split(text, '.')) tags.push_back(lower(tag));
  return tags;
}

// "2_28_x86_64"
std::optional<Platform> versioned_platform(Os os, std::string_view text) {
  const std::string_view rest = after(text, "_");
  const std::optional<Version> version =
      Version::parse(compose("{}.{}", before(text, "_"), before(rest, "_")));
  if (!version) return std::nullopt;
  Platform platform{os, normal_architecture(after(rest, "_"))};
  (os == Os::linux ? platform.libc_version : platform.os_version) = version;
  return platform;
}

TagFit platform_fit(std::string_view tag, const Platform& target) {
  if (tag == "any") return 0;
  const std::optional<Platform> built = parse_platform_tag(tag);
  if (!built || built->os != target.os) return std::nullopt;
  const std::string& architecture = target.architecture;
  const bool is_fat =
      (built->architecture == "universal2" && is_one_of(architecture, {"x86_64", "aarch64"})) ||
      (is_one_of(built->architecture, {"intel", "universal"}) && architecture == "x86_64");
  if (built->architecture != architecture && !is_fat) return std::nullopt;
  if (!built->tag_version()) return 1;
  if (built->is_musl != target.is_musl ||
      (target.tag_version() && built->tag_version() > target.tag_version()))
    return std::nullopt;
  const auto part = [&](size_t index) { return std::min(built->tag_version()->part(index), 99LL); };
  return 2 + 2 * (100 * part(0) + part(1)) + (is_fat ? 0 : 1);
}

TagFit python_fit(std::string_view python, std::string_view abi, const WheelTarget& target) {
  const bool is_cpython = python.starts_with("cp");
  if (python.size() < 3 || (!is_cpython && !python.starts_with("py"))) return std::nullopt;
  if (!target.python) return 0;
  const long long wanted_minor = target.python->part(1);
  const TagFit minor = python.size() == 3 ? 0 : parse_number(python.substr(3));
  if (python[2] - '0' != target.python->part(0) || !minor || minor < 0 || minor > wanted_minor)
    return std::nullopt;
  const bool is_exact = is_cpython && minor == wanted_minor;
  if (abi == "none") return is_exact ? 200 : is_cpython && python.size() > 3 ? TagFit() : minor;
  const bool is_free_threaded = contains(target.abi_flags, "t");
  if (abi == "abi3") return is_cpython && !is_free_threaded ? 100 + *minor : TagFit();
  if (!is_exact || !abi.starts_with(python)) return std::nullopt;
  const std::string_view flags = abi.substr(python.size());
  // Before 3.8 every usual build had `m`, and on Linux 2.7 had wide characters too.
  const bool is_old = target.python->part(0) == 2 || wanted_minor < 8;
  const std::string usual = target.python->part(0) == 2 && target.platform.os == Os::linux ? "mu" : "m";
  return flags == (is_old && target.abi_flags.empty() ? usual : target.abi_flags) ? 300 : TagFit();
}

}  // namespace

std::optional<WheelName> parse_wheel_name(std::string_view file_name) {
  if (!file_name.ends_with(".whl")) return std::nullopt;
  const std::vector<std::string_view> parts = split(file_name.substr(0, file_name.size() - 4), '-');
  if ((parts.size() != 5 && parts.size() != 6) || includes(parts, "")) return std::nullopt;
  const auto tags = parts.end() - 3;
  return WheelName{normal_package_name(parts[0]),
                   replace_all(parts[1], "_", "-"),
                   std::string(parts.size() == 6 ? parts[2] : ""),
                   tag_set(tags[0]),
                   tag_set(tags[1]),
                   tag_set(tags[2])};
}

std::optional<Platform> parse_platform_tag(std::string_view tag) {
  const std::string_view family = before(tag, "_");
  const std::string rest(after(tag, "_"));
  if (tag == "win32") return Platform{Os::windows, "i686"};
  if (family == "win") return Platform{Os::windows, normal_architecture(rest)};
  if (family == "linux") return Platform{Os::linux, normal_architecture(rest)};
  if (family == "macosx") return versioned_platform(Os::macos, rest);
  if (family == "manylinux1") return versioned_platform(Os::linux, "2_5_" + rest);
  if (family == "manylinux2010") return versioned_platform(Os::linux, "2_12_" + rest);
  if (family == "manylinux2014") return versioned_platform(Os::linux, "2_17_" + rest);
  if (!is_one_of(family, {"manylinux", "musllinux"})) return std::nullopt;
  std::optional<Platform> platform = versioned_platform(Os::linux, rest);
  if (platform) platform->is_musl = family == "musllinux";
  return platform;
}

std::optional<long long> wheel_fit(const WheelName& wheel, const WheelTarget& target) {
  TagFit platform;
  for (const std::string& tag : wheel.platforms)
    platform = std::max(platform, platform_fit(tag, target.platform));
  TagFit python;
  for (const std::string& tag : wheel.pythons) {
    for (const std::string& abi : wheel.abis) python = std::max(python, python_fit(tag, abi, target));
  }
  if (!platform || !python) return std::nullopt;
  const std::string_view digits =
      std::string_view(wheel.build).substr(0, wheel.build.find_first_not_of("0123456789"));
  const long long build = std::min(parse_number(digits).value_or(-1), 9998LL) + 1;
  return (((*platform > 0 ? 1000 : 0) + *python) * 100'000 + *platform) * 10'000 + build;
}

}  // namespace stackmend
