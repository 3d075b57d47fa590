#pragma once

#include "base/notebook.h"

// Jupyter's .ipynb, versions 3 and 4.
namespace stackmend {

// Nothing if it is not a notebook. Outputs are passed over without being kept.
std::optional<Notebook> parse_notebook(std::string_view json);

}  // namespace stackmend
