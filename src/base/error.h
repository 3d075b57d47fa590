#pragma once

#include <stdexcept>

namespace stackmend {

// Wrong usage or unreadable input. The message is for the user; the exit status is 2.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// A limit on this process, such as on its memory, stands in the way of an answer. The exit status is 3.
class ResourceError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace stackmend
