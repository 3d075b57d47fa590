#pragma once

#include "diagnose/load_causes.h"

namespace stackmend {

// Words a fault of the kind `refused`. All files in quarantine make one cause.
LoadCause describe_macos_refusal(const LoadFault& fault, const LoadContext& context);

}  // namespace stackmend
