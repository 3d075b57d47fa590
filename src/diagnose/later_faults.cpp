#include "diagnose/later_faults.h"

#include "base/format.h"
#include "base/path.h"

namespace stackmend {

Causes describe_later_faults(const NativeProcess& process, const LoadContext& context,
                             std::set<const LoadFault*>& seen) {
  Causes causes;
  for (const LoadFault* fault : process.later_faults()) {
    // A package that ships the library has its own way to it.
    const bool is_shipped = fault->kind == LoadFault::Kind::not_found && context.advisor != nullptr &&
                            !context.advisor->packages().libraries_named(fault->name).empty();
    if (is_shipped || !seen.insert(fault).second) continue;
    LoadCause cause = describe_load_fault(*fault, context);
    cause.rank = Rank::unreached;
    cause.finding.severity = cause.finding.code == Code::driver_missing ? Severity::note : Severity::warning;
    if (fault->kind != LoadFault::Kind::missing_version && fault->kind != LoadFault::Kind::refused) {
      cause.finding.effect =
          compose("{} loads; a call that needs the delay-loaded {} ends the process with 0x{}",
                  file_name(fault->requester->path), fault->name,
                  fault->kind == LoadFault::Kind::missing_symbol ? "C06D007F" : "C06D007E");
    }
    causes.push_back(std::move(cause));
  }
  return causes;
}

}  // namespace stackmend
