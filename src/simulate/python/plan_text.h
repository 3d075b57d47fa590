#pragma once

#include "simulate/python/module_plan.h"

// A module's plan as a snapshot keeps it.
namespace stackmend::python {

std::string plan_text(const ModulePlan& plan);

// A text that is no plan gives that of a module about which nothing is known.
ModulePlan plan_from_text(std::string_view text);

// The words in quotes that could be modules' names, each in its quotes.
// Any string may be a password, so a snapshot gets digests, which are too short to give one away.
std::string quoted_names_in(std::string_view source, bool as_digests);
std::string quoted_name_digest(std::string_view name);

}  // namespace stackmend::python
