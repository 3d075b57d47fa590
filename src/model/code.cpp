#include "model/code.h"

namespace stackmend {
namespace {

constexpr std::string_view k_code_names[] = {
#define STACKMEND_NAME(identifier, name) name,
    STACKMEND_CODES(STACKMEND_NAME)
#undef STACKMEND_NAME
};

}  // namespace

std::string_view name_of(Code code) { return k_code_names[static_cast<size_t>(code)]; }

std::optional<Code> code_named(std::string_view name) {
  const auto found = std::ranges::find(k_code_names, name);
  if (found == std::end(k_code_names)) return std::nullopt;
  return static_cast<Code>(found - std::begin(k_code_names));
}

}  // namespace stackmend
