#pragma once

#include <tsl/robin_map.h>

#include <unordered_map>
#include <unordered_set>

#include "base/file_view.h"
#include "base/memo.h"
#include "formats/requirement.h"
#include "model/environment.h"

namespace stackmend {

// Who owns which file, and who requires whom.
class PackageIndex {
 public:
  struct Claim {
    const Package* package = nullptr;
    const RecordedFile* file = nullptr;
  };

  PackageIndex(const FileView& files, const PythonEnvironment& environment);

  const std::vector<Package>& packages() const { return m_environment.packages; }
  // The Python package of that normalised name which an import would find; null if there is none.
  const Package* find(const std::string& key) const;
  const Package* find_conda(const std::string& name) const;
  // The same installation as Python's metadata knows it, where it has such metadata.
  const Package* python_side(const Package* package) const;
  const Package* conda_side(const Package* package) const;

  Claim claim_on(std::string_view path) const;
  // By the records, else by the top-level name. Null for the standard library and for files put there by
  // hand.
  const Package* owner_of(const std::string& path) const;
  // Pairs of claims on one path.
  const std::vector<std::pair<Claim, Claim>>& double_claims() const { return claims().pairs; }
  // The recorded shared libraries with this file name, whether they still exist or not.
  std::vector<Claim> libraries_named(std::string_view name) const;

  std::vector<Claim> libraries_matching(std::string_view pattern) const;
  bool is_claimed_twice(const std::string& path) const { return claims().claimed_twice.contains(path); }

  const MarkerVariables& markers() const { return m_markers.front(); }
  // Those that apply here, with no extra.
  const std::vector<Requirement>& requirements_of(const Package& package) const;
  // The same for a release that is not installed, with these extras.
  std::vector<Requirement> applying_requirements(const Strings& lines, const Strings& extras = {}) const;
  // Directly, by either kind of record.
  bool requires_package(const Package& user, const std::string& key) const;
  // Under any marker or extra.
  static bool mentions_package(const Package& user, const std::string& key);
  bool is_required_by_another(const Package& package) const;
  // Holds only if it does for every micro version, where the interpreter's is not known.
  std::optional<bool> python_meets(std::string_view specifier) const;

 private:
  struct Claims {
    tsl::robin_map<std::string_view, Claim> by_path;
    std::multimap<std::string_view, Claim> libraries;  // by the file's name
    std::unordered_set<std::string_view> claimed_twice;
    std::vector<std::pair<Claim, Claim>> pairs;
  };

  // Made on first use, by which time another core has other work.
  const Claims& claims() const;
  void add_claims(const Package& package, Claims& claims) const;

  const FileView& m_files;
  const PythonEnvironment& m_environment;
  std::vector<MarkerVariables> m_markers;
  std::unordered_map<std::string, const Package*> m_python, m_conda, m_by_top_level;
  Lazy<Claims> m_claims;
  Memo<std::vector<Requirement>, const Package*> m_requirements;
};

}  // namespace stackmend
