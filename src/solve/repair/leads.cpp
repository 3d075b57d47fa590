#include "solve/repair/leads.h"

#include "base/format.h"
#include "solve/repair/candidates.h"

namespace stackmend::solve {
namespace {

const InstallPackages* install_of(const Remedy& remedy) {
  return remedy.actions.size() == 1 ? std::get_if<InstallPackages>(&remedy.actions.front()) : nullptr;
}

std::optional<Move> variables_of(const Remedy& remedy) {
  Move move;
  for (const Action& action : remedy.actions) {
    const SetVariable* change = std::get_if<SetVariable>(&action);
    if (change == nullptr) return std::nullopt;
    move.variables.push_back(*change);
  }
  return remedy.automatic && !move.variables.empty() ? std::optional(move) : std::nullopt;
}

// The remedies before the first that installs something, and the rest.
std::vector<Move> variable_moves(const Cause& fault, bool behind_packages) {
  std::vector<Move> moves;
  bool is_behind = false;
  for (const Remedy& remedy : fault.finding.remedies) {
    is_behind |= install_of(remedy) != nullptr;
    if (std::optional<Move> move = variables_of(remedy); move && is_behind == behind_packages)
      moves.push_back(std::move(*move));
  }
  return moves;
}

std::optional<Move> conda_move(const InstallPackages& request, const std::string& reason, const Cause& fault,
                               const Trial& trial) {
  const CondaSource* conda = trial.available().sources.conda;
  if (conda == nullptr) return std::nullopt;
  trial.available().tell("conda's way to " + join(request.requirements, " "));
  Move move{conda->changes_for(request).value_or(Changes())};
  for (PackageChange& change : move.changes) {
    if (change.reason.empty()) change.reason = reason;
    if (trial.available().sources.kept.contains(change.name)) return std::nullopt;
    if (change.kind == PackageChange::Kind::remove) continue;
    if (trial.available().is_excluded(change.name, change.file.version)) return std::nullopt;
    if (conda->unpacked(change.file).empty()) move.presumed_mended = &fault;
  }
  return move.changes.empty() ? std::nullopt : std::optional(move);
}

std::optional<Move> reinstall_move(const Package& package, const std::string& reason, const Cause& fault,
                                   const Trial& trial) {
  if (!reason_to_keep(package, trial).empty()) return std::nullopt;
  if (trial.packages().conda_side(&package) != nullptr) {
    const Remedy remedy = trial.advisor().reinstall(package);
    return install_of(remedy) != nullptr ? conda_move(*install_of(remedy), reason, fault, trial)
                                         : std::nullopt;
  }
  const Offer* offer = same_release(package, trial);
  if (offer == nullptr) return std::nullopt;
  // What a source compiles to cannot be seen.
  const bool is_unseen = !offer->is_wheel() && !fault.path.ends_with(".py");
  return Move{{change_to(*offer, trial, nullptr, reason)}, {}, is_unseen ? &fault : nullptr};
}

// One release may have several wheels for this machine, built in different ways.
std::optional<Move> other_build_move(const Package& package, const Trial& trial) {
  if (trial.packages().conda_side(&package) != nullptr || !reason_to_keep(package, trial).empty())
    return std::nullopt;
  const Offer* offer = same_release(package, trial);
  const std::optional<WheelName> wheel =
      offer != nullptr ? parse_wheel_name(offer->file.file_name) : std::nullopt;
  const std::string installed = trial.machine().files.read_text(package.record + "/WHEEL").value_or("");
  if (!wheel || std::all_of(wheel->platforms.begin(), wheel->platforms.end(),
                            [&](const std::string& platform) { return contains(installed, platform); }))
    return std::nullopt;
  return Move{{change_to(*offer, trial, nullptr, "its build for " + wheel->platforms.front() + " fits")}};
}

// The first remedy of the diagnosis or none: the second would remove what the user chose or uses.
std::optional<Move> keep_only_move(const Cause& fault, const Trial& trial) {
  const Package& kept = *fault.provider;
  const Remedy& remedy = fault.finding.remedies.front();
  if (!remedy.automatic || trial.packages().conda_side(&kept) != nullptr) return std::nullopt;
  Changes removals;
  for (const Action& action : remedy.actions) {
    const RemovePackages* removal = std::get_if<RemovePackages>(&action);
    if (removal == nullptr) continue;
    const Package* removed = trial.packages().find(normal_package_name(removal->names.front()));
    if (removed == nullptr || removal->installer.kind == Installer::Kind::conda ||
        !reason_to_keep(*removed, trial).empty())
      return std::nullopt;
    removals.push_back({.kind = PackageChange::Kind::remove,
                        .installer = removal->installer,
                        .name = removed->key,
                        .old_version = removed->version,
                        .reason = "it owns the same files as " + kept.name});
  }
  std::optional<Move> move =
      reinstall_move(kept, "removing " + fault.user->name + " takes its files too", fault, trial);
  if (!move || move->presumed_mended != nullptr) return std::nullopt;
  move->changes.insert(move->changes.begin(), removals.begin(), removals.end());
  return move;
}

bool is_overlap(const Cause& fault) {
  return fault.finding.code == Code::overlapping_packages && fault.provider != nullptr &&
         fault.user != nullptr;
}

bool is_about_symbols(const Cause& fault) {
  return !fault.needs.empty() && (fault.needs.front().kind == Need::Kind::symbol ||
                                  fault.needs.front().kind == Need::Kind::symbol_version);
}

// The one package that fails. Changing one of several would not mend the fault.
std::optional<Lead> user_lead(const Cause& fault) {
  const Package* user = fault.user == nullptr && !fault.needs.empty() ? fault.needs.front().user : fault.user;
  if (user == nullptr || user == fault.provider) return std::nullopt;
  Lead lead{user->key, user};
  if (fault.provider != nullptr) {
    lead.reason = "the nearest version that works with " + fault.provider->label();
    return lead;
  }
  // No release of a package makes up for a library that the machine lacks.
  if (fault.needs.empty() || fault.needs.front().kind == Need::Kind::library) return std::nullopt;
  lead.direction = is_about_symbols(fault) ? Lead::Direction::older : Lead::Direction::newer;
  return lead;
}

}  // namespace

bool calls_for_reinstall(const Cause& fault) {
  const std::vector<Remedy>& remedies = fault.finding.remedies;
  return fault.provider != nullptr && std::any_of(remedies.begin(), remedies.end(), [](const Remedy& remedy) {
           return install_of(remedy) != nullptr && install_of(remedy)->reinstall;
         });
}

std::vector<Lead> leads_for(const Cause& fault, const Trial& trial) {
  if (is_overlap(fault)) return {};
  std::vector<Lead> leads;
  const auto add = [&](Lead lead) {
    if (std::none_of(leads.begin(), leads.end(), [&](const Lead& each) { return each.key == lead.key; }))
      leads.push_back(std::move(lead));
  };
  for (const Remedy& remedy : fault.finding.remedies) {
    const InstallPackages* install = install_of(remedy);
    if (install == nullptr || !remedy.automatic || install->reinstall || !install->options.empty() ||
        install->installer.kind == Installer::Kind::conda || install->requirements.size() != 1)
      continue;
    const std::optional<Requirement> wanted = parse_requirement(install->requirements.front());
    if (!wanted) continue;
    const Package* installed = trial.packages().find(wanted->key());
    // For a missing name, a remedy's bound is a guess that the wheels themselves improve on.
    const bool is_guess =
        installed != nullptr && is_one_of(fault.finding.code, {Code::api_drift, Code::library_not_found});
    add({.key = wanted->key(),
         .installed = installed,
         .specifier = is_guess ? "" : wanted->specifier,
         .reason = installed != nullptr    ? "the nearest version that meets " + wanted->specifier
                   : fault.user != nullptr ? fault.user->label() + " needs it"
                                           : "an import needs it"});
  }
  if (const Package* provider = fault.provider) {
    const bool is_too_old = !fault.needs.empty() && fault.needs.front().kind == Need::Kind::symbol_version;
    add({provider->key, provider, "", is_too_old ? Lead::Direction::newer : Lead::Direction::either,
         "the nearest version that works here"});
  }
  if (std::optional<Lead> lead = calls_for_reinstall(fault) ? std::nullopt : user_lead(fault))
    add(std::move(*lead));
  return leads;
}

std::vector<PlainMove> plain_moves_for(const Cause& fault, const Trial& trial) {
  std::vector<PlainMove> moves;
  for (const Move& move : variable_moves(fault, false)) moves.emplace_back([move] { return move; });
  if (is_overlap(fault)) moves.emplace_back([&] { return keep_only_move(fault, trial); });
  if (calls_for_reinstall(fault)) {
    moves.emplace_back([&] {
      const bool is_unfit = is_one_of(fault.finding.code, {Code::python_abi, Code::wrong_architecture});
      return reinstall_move(
          *fault.provider,
          is_unfit ? "the installed build is not for this Python and CPU" : "its files are damaged", fault,
          trial);
    });
  } else if (is_about_symbols(fault)) {
    for (const Package* package : {fault.provider, fault.user}) {
      if (package != nullptr)
        moves.emplace_back([package, &trial] { return other_build_move(*package, trial); });
    }
  }
  for (const Remedy& remedy : fault.finding.remedies) {
    const InstallPackages* install = install_of(remedy);
    if (install == nullptr || !remedy.automatic || install->reinstall ||
        install->installer.kind != Installer::Kind::conda)
      continue;
    moves.emplace_back([install, &fault, &trial] {
      return conda_move(*install, "conda's choice for " + join(install->requirements, " "), fault, trial);
    });
  }
  return moves;
}

std::vector<Move> last_resorts_for(const Cause& fault) { return variable_moves(fault, true); }

}  // namespace stackmend::solve
