#pragma once

#include "verify/task.h"

namespace stackmend::verify {

// The rows of data/verify/answers.toml, with their inputs and the reference's results.
std::vector<Task> known_answers();

// A large matrix product, to be timed.
Task speed_task();
double operations_of_speed_task();

}  // namespace stackmend::verify
