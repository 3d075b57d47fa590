#pragma once

#include <functional>

#include "history/history.h"

namespace stackmend {

// Takes the contents of each file of a directory like data/history by its name. They must outlive the
// history.
std::unique_ptr<History> open_history(const std::function<std::string_view(std::string_view)>& file_named);

}  // namespace stackmend
