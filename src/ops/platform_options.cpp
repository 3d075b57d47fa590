#include "ops/platform_options.h"

#include "base/error.h"
#include "base/format.h"

namespace stackmend {

std::vector<Option> with_platform_options(std::vector<Option> options) {
  options.insert(options.end(),
                 {{"--os", "linux|macos|windows", "Another operating system than the target's files show"},
                  {"--os-version", "VERSION", "The version of macOS or Windows, such as 13.5 or 10"},
                  {"--arch", "x86_64|arm64|x86", "Another CPU than the target's files show"},
                  {"--python", "VERSION", "Judge the packages for this Python, whether or not it is there"}});
  return options;
}

GivenPlatform read_given_platform(const Arguments& arguments) {
  const auto require = [&](const char* option, bool is_valid, const char* choices) {
    if (arguments.has(option) && !is_valid)
      throw InputError(compose("{} takes {}, not `{}`", option, choices, arguments.value(option)));
  };
  GivenPlatform given{parse_os(arguments.value("--os")), Version::parse(arguments.value("--os-version")),
                      normal_architecture(arguments.value("--arch")),
                      Version::parse(arguments.value("--python"))};
  require("--os", given.os.has_value(), "linux, macos, windows");
  require("--os-version", given.os_version.has_value(), "a version such as 13.5");
  require("--arch", is_one_of(given.architecture, {"x86_64", "aarch64", "i686"}), "x86_64, arm64, x86");
  require("--python", given.python && given.python->release().size() > 1, "a version such as 3.12");
  return given;
}

}  // namespace stackmend
