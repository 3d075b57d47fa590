#pragma once

#include "model/snapshot.h"

namespace stackmend {

struct DiffRequest {
  Strings targets;  // snapshots, or anything that a snapshot can be taken of
};

struct DiffResult {
  Comparison comparison;
  bool has_undecided_target = false;
};

namespace ops {
DiffResult diff(const DiffRequest& request);
}  // namespace ops

}  // namespace stackmend
