#pragma once

#include "simulate/python/module_summary.h"

// A module's summary as a snapshot keeps it.
namespace stackmend::python {

std::string summary_text(const ModuleSummary& summary);

// A text that is no summary gives that of a module about which nothing is known.
ModuleSummary summary_from_text(std::string_view text);

// The words in quotes that could be modules' names, each in its quotes.
// Any string may be a password, so a snapshot gets digests, which are too short to give one away.
std::string quoted_names_in(std::string_view source, bool as_digests);
std::string quoted_name_digest(std::string_view name);

}  // namespace stackmend::python
