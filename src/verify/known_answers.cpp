#include "verify/known_answers.h"

#include <cmath>
#include <utility>

#include "base/format.h"
#include "knowledge/table.h"
#include "verify/reference.h"

namespace stackmend::verify {
namespace {

constexpr size_t k_timed_size = 1024;

// "x 3x4", "x 3x4 int8 -60 60", "x 3x4 whole 0 8". Equal words give equal numbers.
Input parse_input(const std::string& text, const std::string& default_type) {
  const std::vector<std::string_view> words = split_words(text);
  Shape shape;
  for (const std::string_view size : split(words.at(1), 'x')) shape.push_back(std::stoul(std::string(size)));
  const std::string kind(words.size() > 2 ? words[2] : default_type);
  const double low = words.size() > 3 ? std::stod(std::string(words[3])) : -2;
  const double high = words.size() > 4 ? std::stod(std::string(words[4])) : 2;
  Tensor tensor = RandomNumbers(text).tensor(kind == "whole" ? "int32" : kind, shape, low, high);
  if (kind == "whole") tensor.type = default_type;
  return {std::string(words[0]), std::move(tensor)};
}

// The loss weighs each number of y differently, so that a misplaced gradient shows.
void differentiate(Task& task, const Strings& parameters) {
  const Shape shape = run_reference(task).shown[0].shape;
  task.inputs.push_back({"weights", RandomNumbers("weights").tensor("float32", shape, 0.5, 2)});
  task.forward = std::exchange(task.finish, {});
  for (const Step& step : parse_steps("weighed = multiply y weights; loss = sum weighed"))
    task.forward.push_back(step);
  task.step_count = 1;
  task.parameters = parameters;
  task.shown.clear();
  for (const std::string& name : parameters) task.shown.push_back("d_" + name);
  task.operation = "gradient of " + task.operation;
}

Task answer_task(const Table& row, const std::string& operation, const std::string& type,
                 const std::string& dim) {
  Task task{.operation = operation, .shown = {"y"}};
  for (const std::string& input : row.list("inputs")) task.inputs.push_back(parse_input(input, type));
  const std::string steps = replace_all(row.text("steps"), "OPERATION", operation);
  task.finish = parse_steps(replace_all(steps, "DIM", dim == "none" ? "" : dim));
  if (row.has("gradients")) differentiate(task, row.list("gradients"));
  Strings words = {task.operation, type == "float32" ? "" : type, dim.empty() ? "" : "dim=" + dim,
                   row.text("variant")};
  std::erase(words, "");
  task.name = join(words, " ");
  task.expected = run_reference(task).shown;
  return task;
}

}  // namespace

std::vector<Task> known_answers() {
  std::vector<Task> tasks;
  for (const Table& row : embedded_table("verify/answers.toml").rows("answer")) {
    for (const std::string& operation : row.list("operations")) {
      for (const std::string& type : row.has("types") ? row.list("types") : Strings{"float32"}) {
        for (const std::string& dim : row.has("dims") ? row.list("dims") : Strings{""})
          tasks.push_back(answer_task(row, operation, type, dim));
      }
    }
  }
  return tasks;
}

Task speed_task() {
  const Input matrix{
      "a", {.shape = {k_timed_size, k_timed_size}}, std::string(k_timed_size * k_timed_size, 1)};
  return {.kind = Task::Kind::speed,
          .name = "the timed matmul",
          .operation = "matmul",
          .inputs = {matrix},
          .setup = parse_steps("b = copy a"),
          .forward = parse_steps("c = matmul a b; loss = sum c")};
}

double operations_of_speed_task() { return 2 * std::pow(k_timed_size, 3); }

}  // namespace stackmend::verify
