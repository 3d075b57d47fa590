#pragma once

#include "logs/sighting.h"
#include "model/log_finding.h"

namespace stackmend {

// Puts fields into a rule's text. {field} is the field itself; {field:name} the last part of a path,
// {field:top} the first of a dotted name, {field:readable} a C++ symbol's name, {field:owner} the installed
// package that a path lies in. Text in [brackets] is left out if a field in it is unknown, and so is the
// whole text otherwise.
std::optional<std::string> fill_fields(std::string_view text, const LogFields& fields);

// The sighting's line, cut down to the part around what matters.
Evidence quote(const Sighting& sighting, std::string remark);

// What the outcome says of this sighting alone.
LogFinding word_finding(const Sighting& sighting, Severity severity);

// At most `width` bytes around `focus`, with dots where something is cut.
std::string clip(std::string_view line, size_t focus, size_t width);

}  // namespace stackmend
