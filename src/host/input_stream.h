#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace stackmend {

enum class InputEnd { complete, refused, interrupted };

// The size of a regular file, or of the one that standard input ("-") is redirected from.
std::optional<uint64_t> input_size(const std::string& path);
bool input_is_terminal();

// Hands a file or standard input ("-") to `take` piece by piece, until that returns false or the user
// presses Ctrl-C. Throws InputError with the path and the cause if it cannot be read.
InputEnd read_input(const std::string& path, const std::function<bool(std::string_view)>& take);

}  // namespace stackmend
