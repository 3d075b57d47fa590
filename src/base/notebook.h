#pragma once

#include "base/text.h"

namespace stackmend {

// A notebook's code as one Python source, in which magics and shell lines do nothing.
struct Notebook {
  struct Cell {
    size_t number = 0;      // among all cells, from 1
    size_t first_line = 0;  // in `source`
  };

  std::string source;
  std::vector<Cell> cells;
  std::vector<size_t> unread_cells;  // in no syntax that is known here
  // What its `%pip install` and `!pip install` lines name, with their lines in `source`.
  std::vector<std::pair<std::string, size_t>> installs;
  bool installs_unknown = false;     // from a file, a URL or a variable
  bool changes_search_path = false;  // by `%cd` or `%run`, or by fetching code
  std::string kernel;
  std::string language;
  std::string python;  // the version that it was last run with
};

}  // namespace stackmend
