#pragma once

#include "model/snapshot.h"

// What a diagnosis from a snapshot may say, given that a snapshot does not hold everything.
namespace stackmend {

Unknown unknown_for_gaps(const SnapshotGaps& gaps);

// With a gap, a finding that the machine's own report lacks may come of the gap alone, and becomes unknown.
void allow_for_gaps(Report& report, const Report& there, const SnapshotGaps& gaps);

// For the same question as there: an error that did not come out again becomes unknown.
void note_lost_errors(Report& report, const Report& there);

}  // namespace stackmend
