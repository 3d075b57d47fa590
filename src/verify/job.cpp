#include "verify/job.h"

#include "base/format.h"

namespace stackmend::verify {
namespace {

void write_steps(std::string& text, std::string_view command, const Steps& steps) {
  for (const Step& step : steps) {
    text += compose("{} {} {} {}", command, step.result, step.operation, join(step.operands, " "));
    for (const long long number : step.numbers) text += compose(" {}", number);
    text += '\n';
  }
}

bool allows(const Table& runner, std::string_view key, const Strings& wanted) {
  return !runner.has(key) || std::all_of(wanted.begin(), wanted.end(), [&](const std::string& each) {
    return includes(runner.list(key), each);
  });
}

}  // namespace

std::string pack_inputs(std::vector<Task>& tasks) {
  std::string data;
  for (Task& task : tasks) {
    for (Input& input : task.inputs) {
      // Aligned, for a runner that maps the file.
      data.append(-data.size() % sizeof(double), '\0');
      input.offset = data.size();
      data += input.bytes;
      const std::vector<double>& values = input.tensor.values;
      if (!values.empty())
        data.append(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(double));
    }
  }
  return data;
}

bool can_run(const Table& runner, const Task& task) {
  const std::string& gradients = runner.text("gradients");
  if (!task.parameters.empty() &&
      (gradients == "none" || (gradients == "spelt out" && task.backward.empty())))
    return false;
  const auto is_matrix = [](const Input& input) { return input.tensor.shape.size() == 2; };
  if (runner.has("only") && !std::all_of(task.inputs.begin(), task.inputs.end(), is_matrix)) return false;
  return allows(runner, "only", task.operations()) && allows(runner, "types", task.types());
}

std::string job_text(const Table& runner, const Tasks& tasks) {
  std::string text;
  for (const Task* task : tasks) {
    for (const Input& input : task->inputs) {
      text += compose("input {} {} {} {}", input.name, input.tensor.type,
                      input.bytes.empty() ? "float64" : "uint8", input.offset);
      for (const size_t size : input.tensor.shape) text += compose(" {}", size);
      text += '\n';
    }
    write_steps(text, "do", task->setup);
    write_steps(text, "step", task->forward);
    if (runner.text("gradients") == "spelt out") write_steps(text, "step", task->backward);
    write_steps(text, "update", task->update);
    if (!task->batched.empty()) text += compose("batch {} {}\n", task->batch_size, join(task->batched, " "));
    if (task->step_count > 0) text += compose("train {} {}\n", task->step_count, join(task->parameters, " "));
    if (task->kind == Task::Kind::speed) text += "time\n";
    write_steps(text, "do", task->finish);
    for (const std::string& name : task->shown) text += "show " + name + "\n";
    text += "done\n";
  }
  return text;
}

}  // namespace stackmend::verify
