#include "simulate/python/installed_history.h"

#include "formats/timestamp.h"
#include "history/bounds.h"

namespace stackmend::python {
namespace {

constexpr int64_t k_day = 86'400;

std::optional<int64_t> release_time(const Package& package) {
  const PackageHistory* history = built_in_history().package(package.key);
  const PastRelease* release = history != nullptr ? history->find_release(package.version) : nullptr;
  return release != nullptr ? parse_timestamp(release->date) : std::nullopt;
}

}  // namespace

const InstalledHistory::Release& InstalledHistory::release_for(std::string_view dotted_name) const {
  return m_releases.get(before(dotted_name, "."), [&]() -> Release {
    for (const PackageHistory* history : built_in_history().providers_of(dotted_name)) {
      const Package* package = m_packages.find(history->name());
      if (package == nullptr && history->name() != "python") continue;
      // A source tree may be anything, whatever its version says.
      if (package != nullptr && !package->editable_project.empty()) return {};
      return {history, history->find_release(package != nullptr ? package->version : m_python.version.text()),
              package};
    }
    return {};
  });
}

const Definition& InstalledHistory::look_up(std::string_view dotted_name) const {
  return m_definitions.get(dotted_name, [&] {
    const Release& installed = release_for(dotted_name);
    return installed.release != nullptr ? installed.history->look_up(*installed.release, dotted_name)
                                        : Definition();
  });
}

std::optional<InstalledHistory::Lack> InstalledHistory::lack_of(std::string_view dotted_name) const {
  const Definition& definition = look_up(dotted_name);
  if (definition.presence != Presence::missing) return std::nullopt;
  return Lack{definition.home, provider_of(dotted_name)};
}

std::optional<Definition::Kind> InstalledHistory::last_kind_of(std::string_view dotted_name) const {
  const PackageHistory* history = release_for(dotted_name).history;
  const Lifetime lifetime = history != nullptr ? history->lifetime_of(dotted_name) : Lifetime();
  if (lifetime.runs.empty()) return std::nullopt;
  return history->look_up(*lifetime.runs.back().last, dotted_name).kind;
}

bool InstalledHistory::may_be_made_at_run_time(std::string_view dotted_name) const {
  if (release_for(dotted_name).history == nullptr || look_up(dotted_name).presence == Presence::missing)
    return false;
  return look_up(dotted_name).presence == Presence::present ||
         last_kind_of(dotted_name).value_or(Definition::Kind::value) == Definition::Kind::value;
}

bool InstalledHistory::is_given_elsewhere(const ApiNeed& need) const {
  const Release& installed = release_for(need.name);
  if (installed.history == nullptr) return false;
  const auto gives_it = [&](const PastRelease& release) {
    return release.requirements != nullptr && gives(*installed.history, release, need) == Presence::present;
  };
  return (installed.release == nullptr || !gives_it(*installed.release)) &&
         std::ranges::any_of(installed.history->releases(), gives_it);
}

bool InstalledHistory::knows_module(std::string_view name) {
  return !built_in_history().providers_of(name).empty();
}

bool InstalledHistory::may_be_much_later(const Package& provider, const Package& user) {
  constexpr int64_t k_much_later = 300 * k_day;
  const std::optional<int64_t> later = release_time(provider);
  const std::optional<int64_t> own = later ? release_time(user) : std::nullopt;
  return later && (!own || *later > *own + k_much_later);
}

bool InstalledHistory::is_of_one_time_with_requirements(const Package& package) const {
  constexpr int64_t k_most_newer = 120 * k_day;
  constexpr int64_t k_most_older = 730 * k_day;
  const std::optional<int64_t> own = release_time(package);
  return own && std::ranges::all_of(m_packages.requirements_of(package), [&](const Requirement& each) {
           const Package* required = m_packages.find(each.key());
           const std::optional<int64_t> time = required != nullptr ? release_time(*required) : std::nullopt;
           return !time || (*time<*own + k_most_newer&& * time> * own - k_most_older);
         });
}

}  // namespace stackmend::python
