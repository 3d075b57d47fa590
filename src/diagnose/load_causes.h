#pragma once

#include "diagnose/advisor.h"
#include "diagnose/cause.h"
#include "simulate/loader/loader.h"

namespace stackmend {

struct LoadContext {
  const Loader& system;
  const Advisor* advisor = nullptr;  // null outside a Python environment

  // Searching the machine for a missing library takes time that an optional plug-in is not worth.
  bool looks_around = true;

  const Package* owner_of(const std::string& path) const {
    return advisor != nullptr ? advisor->packages().owner_of(path) : nullptr;
  }
  // Of the file that a link leads to: conda's libblas is only a link to OpenBLAS.
  const Package* owner_of_contents(const std::string& path) const;
  // "libtorch_cpu.so (torch 2.2.2)"
  std::string describe(const std::string& path) const;
};

struct LoadCause : Cause {
  // The library was never installed, so only a part that must work makes this an error.
  bool is_never_installed = false;
  // It has been incompatible since its installation, so the same holds.
  bool never_worked = false;
};

// Names what is at fault, and how to mend it. The severity is that of a load that must work.
LoadCause describe_load_fault(const LoadFault& fault, const LoadContext& context);

// Its parts: a library that is absent, one that cannot be loaded, and one that lacks something.
LoadCause describe_missing_library(const LoadFault& fault, const LoadContext& context);
LoadCause describe_unfit_file(const LibraryFile& file, const LoadContext& context);
LoadCause describe_stale_library(const LoadFault& fault, const LoadContext& context);

// The key that all damage to one package's files shares.
std::string damage_key(const Package* owner, const std::string& path);

}  // namespace stackmend
