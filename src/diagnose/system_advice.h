#pragma once

#include "diagnose/load_causes.h"

namespace stackmend {

// What differs between operating systems in the wording of a failed load. The rest is in load_causes.h.
class SystemAdvice {
 public:
  struct LibraryName {
    std::string stem;         // "libcudnn" for "libcudnn.so.8"
    std::string any_version;  // a pattern: "libcudnn.so.*"
    std::optional<Version> version;
  };

  virtual ~SystemAdvice() = default;

  // The cause of a fault that only this system has, or that it words in its own way.
  virtual std::optional<LoadCause> describe_own(const LoadFault& fault, const LoadContext& context) const = 0;

  virtual LibraryName parse_name(std::string_view file) const = 0;
  // Where a search that found nothing went. `directories` are those that are not the system's own.
  virtual std::string describe_search(const LoadFault& fault, const Strings& directories,
                                      const LoadContext& context) const = 0;
  // Patterns for the directories where libraries get installed without the loader being told.
  virtual Strings likely_directories(const LoadFault& fault, const LoadContext& context) const = 0;
  virtual Remedy put_on_search_path(const std::string& directory, const LoadFault& fault,
                                    const LoadContext& context) const = 0;
  // Says who ships a missing library, and leaves the cause with at least one remedy.
  virtual void name_supplier(LoadCause& cause, const LoadFault& fault, const LoadContext& context) const = 0;
  // The smallest change that lets the compatible copy win over the one that hides it.
  virtual Remedy prefer_fitting_copy(const LoadFault& fault, const LoadContext& context) const = 0;
  // How to have a library loaded before all others; empty where the system has no way.
  virtual std::vector<Action> preload(const Machine& machine, const std::string& path) const = 0;
};

const SystemAdvice& advice_for(Os os);
const SystemAdvice& linux_advice();
const SystemAdvice& macos_advice();
const SystemAdvice& windows_advice();

}  // namespace stackmend
