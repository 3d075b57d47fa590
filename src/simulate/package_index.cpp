#include "simulate/package_index.h"

#include "base/path.h"
#include "formats/conda_spec.h"

namespace stackmend {
namespace {

std::vector<MarkerVariables> marker_variables(const Interpreter& python) {
  const std::string& version = python.version.text();
  const Strings full_versions =
      python.version.release().size() > 2 ? Strings{version} : Strings{version + ".0", version + ".99"};
  std::vector<MarkerVariables> variables;
  for (const std::string& full_version : full_versions) {
    variables.push_back({{"python_version", python.short_version()},
                         {"python_full_version", full_version},
                         {"implementation_version", full_version},
                         {"implementation_name", "cpython"},
                         {"platform_python_implementation", "CPython"},
                         {"os_name", python.os_name()},
                         {"sys_platform", python.sys_platform()},
                         {"platform_system", python.system_name()},
                         {"platform_machine", machine_name(python.os, python.architecture)},
                         {"extra", ""}});
  }
  return variables;
}

template <typename Map>
const Package* find_in(const Map& map, const std::string& key) {
  const auto found = map.find(key);
  return found == map.end() ? nullptr : found->second;
}

}  // namespace

PackageIndex::PackageIndex(const FileView& files, const PythonEnvironment& environment)
    : m_files(files), m_environment(environment), m_markers(marker_variables(environment.interpreter)) {
  for (const Package& package : packages()) {
    const bool is_conda = package.kind == Package::Kind::conda;
    const Package*& known = (is_conda ? m_conda : m_python)[package.key];
    // An interrupted upgrade leaves the old record beside the new one.
    if (known == nullptr ||
        (!package.superseded && Version::parse(package.version) > Version::parse(known->version)))
      known = &package;
    for (const std::string& name : package.top_level) {
      if (package.files.empty() || !package.editable_project.empty()) m_by_top_level.emplace(name, &package);
    }
  }
}

const PackageIndex::Claims& PackageIndex::claims() const {
  return m_claims.get([&] {
    Claims all;
    size_t file_count = 0;
    for (const Package& package : packages()) file_count += package.files.size();
    all.by_path.reserve(file_count);
    for (const Package& package : packages()) {
      const bool is_leftover = package.kind == Package::Kind::conda
                                   ? package.superseded
                                   : find(package.key) != &package && !package.superseded;
      if (!is_leftover) add_claims(package, all);
    }
    return all;
  });
}

void PackageIndex::add_claims(const Package& package, Claims& claims) const {
  for (const RecordedFile& file : package.files) {
    const Claim claim = {&package, &file};
    const auto [earlier, is_first] = claims.by_path.try_emplace(file.path, claim);
    if (!is_first && earlier->second.package != &package) {
      claims.pairs.emplace_back(earlier->second, claim);
      claims.claimed_twice.insert(file.path);
    }
    if (is_library_name(file.path, m_environment.interpreter.os))
      claims.libraries.emplace(file_name(file.path), claim);
  }
}

const Package* PackageIndex::find(const std::string& key) const { return find_in(m_python, key); }

const Package* PackageIndex::find_conda(const std::string& name) const { return find_in(m_conda, name); }

const Package* PackageIndex::python_side(const Package* package) const {
  return package != nullptr && package->kind == Package::Kind::conda && package->twin
             ? &packages()[*package->twin]
             : package;
}

const Package* PackageIndex::conda_side(const Package* package) const {
  if (package == nullptr || package->kind == Package::Kind::conda) return package;
  return package->twin && !packages()[*package->twin].superseded ? &packages()[*package->twin] : nullptr;
}

PackageIndex::Claim PackageIndex::claim_on(std::string_view path) const {
  const auto found = claims().by_path.find(path);
  return found == claims().by_path.end() ? Claim() : found->second;
}

const Package* PackageIndex::owner_of(const std::string& path) const {
  if (const Claim claim = claim_on(path); claim.package != nullptr) return python_side(claim.package);
  for (const PathEntry& entry : m_environment.search_path) {
    if (entry.origin == PathEntry::Origin::standard_library || !is_inside(path, entry.directory)) continue;
    const std::string name(before(before(relative_path(path, entry.directory), "/"), "."));
    const Package* package = find_in(m_by_top_level, name);
    if (package != nullptr &&
        (package->directory == entry.directory || is_inside(path, package->editable_project)))
      return package;
  }
  for (const auto& [name, location] : m_environment.mapped_modules) {
    if (is_inside(path, location)) return find_in(m_by_top_level, std::string(before(name, ".")));
  }
  // The loader reaches a library by its soname, which is often a link.
  return is_library_name(path, m_environment.interpreter.os)
             ? python_side(claim_on(m_files.real_path(path)).package)
             : nullptr;
}

std::vector<PackageIndex::Claim> PackageIndex::libraries_named(std::string_view name) const {
  if (m_environment.interpreter.os == Os::windows) return libraries_matching(lower(name));
  std::vector<Claim> found;
  const auto [first, last] = claims().libraries.equal_range(name);
  for (auto each = first; each != last; ++each) found.push_back(each->second);
  return found;
}

std::vector<PackageIndex::Claim> PackageIndex::libraries_matching(std::string_view pattern) const {
  const bool ignores_case = m_environment.interpreter.os == Os::windows;
  std::vector<Claim> found;
  for (const auto& [name, claim] : claims().libraries) {
    if (ignores_case ? matches_glob(lower(pattern), lower(name)) : matches_glob(pattern, name))
      found.push_back(claim);
  }
  return found;
}

const std::vector<Requirement>& PackageIndex::requirements_of(const Package& package) const {
  return m_requirements.get(&package, [&] {
    return applying_requirements(package.kind == Package::Kind::python ? package.requirements : Strings());
  });
}

std::vector<Requirement> PackageIndex::applying_requirements(const Strings& lines,
                                                             const Strings& extras) const {
  std::vector<Requirement> applying;
  for (const std::string& line : lines) {
    std::optional<Requirement> requirement = parse_requirement(line);
    const auto applies = [&](const MarkerVariables& variables) {
      return evaluate_marker(requirement->marker, variables) == true ||
             std::any_of(extras.begin(), extras.end(), [&](const std::string& extra) {
               MarkerVariables with_extra = variables;
               with_extra["extra"] = extra;
               return evaluate_marker(requirement->marker, with_extra) == true;
             });
    };
    if (requirement && std::all_of(m_markers.begin(), m_markers.end(), applies))
      applying.push_back(std::move(*requirement));
  }
  return applying;
}

bool PackageIndex::requires_package(const Package& user, const std::string& key) const {
  if (const Package* conda = conda_side(&user)) {
    for (const std::string& line : conda->requirements) {
      const std::string name = parse_conda_spec(line).name;
      const Package* provider = python_side(find_conda(name));
      if (normal_package_name(name) == key || (provider != nullptr && provider->key == key)) return true;
    }
  }
  const std::vector<Requirement>& requirements = requirements_of(user);
  return std::any_of(requirements.begin(), requirements.end(),
                     [&](const Requirement& each) { return each.key() == key; });
}

bool PackageIndex::mentions_package(const Package& user, const std::string& key) {
  return std::any_of(user.requirements.begin(), user.requirements.end(), [&](const std::string& line) {
    const std::optional<Requirement> requirement = parse_requirement(line);
    return requirement && requirement->key() == key;
  });
}

bool PackageIndex::is_required_by_another(const Package& package) const {
  return std::any_of(packages().begin(), packages().end(), [&](const Package& other) {
    return python_side(&other) != &package && requires_package(other, package.key);
  });
}

std::optional<bool> PackageIndex::python_meets(std::string_view specifier) const {
  const auto verdict = [&](const MarkerVariables& variables) {
    return meets_specifier(variables.at("python_full_version"), specifier);
  };
  return verdict(m_markers.front()) == verdict(m_markers.back()) ? verdict(m_markers.front()) : std::nullopt;
}

}  // namespace stackmend
