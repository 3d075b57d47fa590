#include "simulate/loader/native_process.h"

namespace stackmend {

bool LoadResult::succeeded() const {
  return std::all_of(faults.begin(), faults.end(),
                     [](const LoadFault* fault) { return fault->fails_on_call; });
}

LoadFault fault_of(LoadFault::Kind kind, const LoadedObject* requester) {
  LoadFault fault{.kind = kind, .requester = requester != nullptr ? &requester->file() : nullptr};
  for (const LoadedObject* object = requester; object != nullptr; object = object->parent) {
    fault.chain.insert(fault.chain.begin(), object->file().path);
  }
  return fault;
}

}  // namespace stackmend
