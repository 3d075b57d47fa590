#pragma once

#include "base/text.h"

namespace stackmend {
namespace ops {
// Adds these files and those of STACKMEND_TABLES to the built-in tables. They hold for the whole process, so
// a front end calls it once, before any operation. Throws InputError.
void load_tables(Strings paths);
}  // namespace ops

}  // namespace stackmend
