#pragma once

#include <span>

#include "logs/cleaner.h"
#include "logs/log_pattern.h"
#include "model/traceback.h"

namespace stackmend {

// What the Python traceback that ends with these lines says, as fields for the rules:
//   frames    every file, a line each, the innermost last
//   frame     the innermost file that is not part of the import machinery, and frame_line its line
//   place     where that file lies: installed, standard, build (a package's source, being built) or own
//   package   the innermost installed package, and importer the innermost that `module` is not part of;
//             neither is one that only raises for its caller, or that only runs the user's code
//   entry     the outermost installed module, which the user's code imported
//   frame_package  the directory that `frame` lies in, if that looks like a package being imported
//   same_package   set if `frame` belongs to the package of `module`, which the message is about
//   same_file      set if `frame` is a single file with that package's name
LogFields traceback_fields(std::span<const LogLine> lines, std::string_view module = {});

// "ValueError: bad" or "torch.cuda.OutOfMemoryError".
bool is_exception_line(const LogLine& line);
// Without its source, which is on another line.
std::optional<TracebackFrame> frame_in(const LogLine& line);
// Whether a frame of this file only loads code on behalf of the frame before it.
bool is_import_machinery(std::string_view path);

// The dotted name of the module at a path under site-packages, or empty.
std::string installed_module(std::string_view path);

}  // namespace stackmend
