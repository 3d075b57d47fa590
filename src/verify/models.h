#pragma once

#include "verify/mnist_files.h"
#include "verify/task.h"

namespace stackmend::verify {

inline const Strings k_mnist_models = {"linear", "mlp", "conv"};

Task mnist_task(const std::string& model, Mnist data);

// A small network on clusters of points, whose course the reference computes.
Task generated_training_task();

// The percentage of the labels that the predictions, one after the other, get right. Nothing unless there
// is one for each.
std::optional<double> accuracy_of(const std::vector<Tensor>& predictions, std::string_view labels);

}  // namespace stackmend::verify
