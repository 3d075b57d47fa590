#pragma once

#include "logs/log_pattern.h"

// A log is free text, and any word of it may be a secret. So a report for others keeps only what is known to
// be safe; docs/snapshot.md lists it.
namespace stackmend {

// Who gets to read a report.
enum class Audience { user, others };

// The user gets all but the secrets in URLs. `names` are those that the finding is about, and stay whole.
std::string mask_log_text(std::string_view text, Audience audience, const Strings& names = {});

struct MaskedFields {
  LogFields fields;
  Strings names;  // the values that have stayed whole
};

// What a rule has read from `line`.
MaskedFields mask_fields(const LogFields& fields, std::string_view line, Audience audience);

}  // namespace stackmend
