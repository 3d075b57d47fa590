#pragma once

#include "verify/tensor.h"

namespace stackmend::verify {

// result = operation(operands..., numbers...)
struct Step {
  std::string result;
  std::string operation;
  Strings operands;
  std::vector<long long> numbers;
};

using Steps = std::vector<Step>;

// "t = transpose a; y = sum t 0"
Steps parse_steps(std::string_view text);

struct Input {
  std::string name;
  Tensor tensor;
  // A large input of whole numbers below 256 has these in place of the tensor's values.
  std::string bytes;
  uint64_t offset = 0;  // in the job's data
};

struct TrainingGoal {
  std::string labels;  // of the test set, a byte each
  double accuracy = 0;
  // A run from fixed weights has a loss to meet, and meets the accuracy from both sides.
  std::optional<double> first_loss;
  std::optional<double> last_loss;
  double loss_tolerance = 0;
  double accuracy_tolerance = 0;
};

// A straight-line program that a runner interprets. Models and optimisers are such programs too, which is
// why a runner has only operations to translate.
struct Task {
  enum class Kind { answer, speed, training };

  Kind kind = Kind::answer;
  std::string name;
  std::string operation;  // the one at fault if only this task fails
  std::vector<Input> inputs;
  Steps setup;

  // Each of `step_count` times: take the next rows of the `batched` inputs, compute `loss` by `forward`, put
  // its gradient by each parameter P in d_P, and `update`.
  size_t step_count = 0;
  size_t batch_size = 0;
  Strings batched;
  Strings parameters;
  Steps forward;
  Steps backward;  // the gradients spelt out, for a framework that has none; may be empty
  Steps update;

  Steps finish;
  Strings shown;
  std::vector<Tensor> expected;  // of an answer
  TrainingGoal goal;

  // Those of its steps, and "gradient of X" for each that is differentiated.
  Strings operations() const;
  Strings types() const;
};

}  // namespace stackmend::verify
