#pragma once

#include "diagnose/cause.h"

// Findings that differ, but that one decision settles, are made one to keep the report short.
namespace stackmend {

// All the optional parts that lack something make one finding of each code and severity.
void gather_optional_parts(Causes& causes);

// A package that lacks several libraries lacks one piece of software, such as a CUDA toolkit.
void gather_missing_libraries(Causes& causes);

}  // namespace stackmend
