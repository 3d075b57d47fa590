#pragma once

#include "knowledge/table.h"
#include "verify/task.h"

// A job is a text of commands, one a line, and a file with the numbers of all inputs.
//
//   input NAME TYPE WIRE OFFSET SIZES...   read it as uint8 or float64, convert it, copy it to the device
//   do RESULT OPERATION ARGUMENTS...       compute it now; the arguments are names, then whole numbers
//   step ..., update ...                   as `do`, but kept for `train` and `time`
//   batch SIZE NAMES...                    each step of `train` sees only so many rows of these
//   train COUNT NAMES...                   so often: the steps, the gradients d_NAME of `loss`, the updates
//   time                                   repeat the steps for a tenth of a second
//   show NAME                              report it
//   done                                   forget all; the next task begins
namespace stackmend::verify {

using Tasks = std::vector<const Task*>;

// The data file. Sets each input's offset.
std::string pack_inputs(std::vector<Task>& tasks);

// Whether a runner, as its row of data/verify/runners.toml describes it, has all that the task needs.
bool can_run(const Table& runner, const Task& task);

std::string job_text(const Table& runner, const Tasks& tasks);

}  // namespace stackmend::verify
