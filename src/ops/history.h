#pragma once

#include "model/name_history.h"

namespace stackmend {

struct HistoryRequest {
  // Each a dotted name, its last parts alone, a callable with a parameter, or a distribution.
  Strings names;
};

namespace ops {
NameHistory history(const HistoryRequest& request);
}  // namespace ops

}  // namespace stackmend
