#pragma once

#include "simulate/python/import_process.h"

namespace stackmend::python {

// Whether code that has run in the process may have supplied the missing module or name after all: by
// adding a vendored directory to sys.path, by registering a module, or by assigning to another module.
// This reads whole packages, so it is for the few faults that are about to be reported.
bool may_have_been_supplied(const ImportFault& fault, const ImportProcess& process, const World& world);

}  // namespace stackmend::python
