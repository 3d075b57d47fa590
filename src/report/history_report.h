#pragma once

#include "model/name_history.h"
#include "report/page.h"

namespace stackmend {

void render_history(const NameHistory& history, Page& page);
std::string render_history_json(const NameHistory& history);

}  // namespace stackmend
