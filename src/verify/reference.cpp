#include "verify/reference.h"

#include <map>

namespace stackmend::verify {
namespace {

using Values = std::map<std::string, Tensor>;

void evaluate(const Steps& steps, Values& values) {
  for (const Step& step : steps) {
    std::vector<const Tensor*> operands;
    for (const std::string& name : step.operands) operands.push_back(&values.at(name));
    values[step.result] = apply_operation(step.operation, operands, step.numbers);
  }
}

Tensor central_differences(const Steps& forward, Values values, const std::string& parameter) {
  constexpr double k_nudge = 1e-6;
  Tensor gradient = values.at(parameter);
  for (size_t i = 0; i < gradient.values.size(); ++i) {
    const double centre = gradient.values[i];
    const auto loss_at = [&](double value) {
      values[parameter].values[i] = value;
      evaluate(forward, values);
      return values["loss"].values[0];
    };
    const double above = loss_at(centre + k_nudge);
    gradient.values[i] = (above - loss_at(centre - k_nudge)) / (2 * k_nudge);
    values[parameter].values[i] = centre;
  }
  return gradient;
}

}  // namespace

ReferenceRun run_reference(const Task& task) {
  Values values;
  for (const Input& input : task.inputs) values[input.name] = input.tensor;
  ReferenceRun run;
  evaluate(task.setup, values);
  for (size_t step = 0; step < task.step_count; ++step) {
    evaluate(task.forward, values);
    run.losses.push_back(values.at("loss").values[0]);
    evaluate(task.backward, values);
    for (const std::string& name : task.backward.empty() ? task.parameters : Strings())
      values["d_" + name] = central_differences(task.forward, values, name);
    evaluate(task.update, values);
  }
  evaluate(task.finish, values);
  for (const std::string& name : task.shown) run.shown.push_back(values.at(name));
  return run;
}

}  // namespace stackmend::verify
