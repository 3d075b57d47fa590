#pragma once

#include <map>

#include "base/text.h"
#include "base/version.h"

// Requirements on Python packages: PEP 440's version specifiers, PEP 508's lines and markers.
namespace stackmend {

// PEP 503: lower case, and one hyphen for each run of `-`, `_` and `.`.
std::string normal_package_name(std::string_view name);

// Whether an installed version meets clauses such as ">=1.2,!=1.3.*". Prereleases count, as they do for
// `pip check`. Nothing if a clause or the version is malformed.
std::optional<bool> meets_specifier(std::string_view version, std::string_view specifier);

// Whether some version, published or not, meets both.
bool specifiers_overlap(std::string_view first, std::string_view second);
// The clauses of both, each once.
std::string joint_specifier(std::string_view first, std::string_view second);

struct Requirement {
  std::string name;
  Strings extras;
  std::string specifier;  // empty for any version, and for a URL
  std::string marker;
  std::string url;  // of `name @ url`

  std::string key() const { return normal_package_name(name); }
  // As an installer takes it, without the marker.
  std::string text() const;
};

std::optional<Requirement> parse_requirement(std::string_view line);

// The address of one revision as an installer takes it: "git+https://host/path@revision".
std::string repository_url(std::string_view system, std::string_view url, std::string_view revision);
std::string with_subdirectory(std::string_view url, std::string_view subdirectory);

using MarkerVariables = std::map<std::string, std::string, std::less<>>;

// Nothing if the marker is malformed, or depends on a variable that is not given. An empty marker holds.
std::optional<bool> evaluate_marker(std::string_view marker, const MarkerVariables& variables);

}  // namespace stackmend
