#pragma once

#include "history/history.h"

namespace stackmend {

// Whether a callable takes a parameter by this name. Where `**kwargs` or a decorator may take it, that is
// unknown.
Presence presence_of_parameter(const Definition& callable, std::string_view parameter);

// What can break a call that the older one took, as phrases: "makes keyword-only: sr".
Strings breaking_changes(const Signature& older, const Signature& newer);

}  // namespace stackmend
