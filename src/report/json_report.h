#pragma once

#include <nlohmann/json_fwd.hpp>

#include "model/finding.h"

namespace stackmend {

// The keys that every command's document has. A command may add its own before it prints them.
nlohmann::ordered_json report_json(const Report& report);

// ASCII only, so that no text from a package can steer a terminal that shows the document.
std::string json_text(const nlohmann::ordered_json& document);

std::string render_json(const Report& report);
// The document that goes with exit status 2.
std::string render_json_error(const std::string& command, const std::string& message);

}  // namespace stackmend
