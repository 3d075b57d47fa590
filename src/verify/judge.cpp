#include "verify/judge.h"

#include <cmath>

#include "base/format.h"
#include "verify/known_answers.h"
#include "verify/models.h"

namespace stackmend::verify {
namespace {

using End = TaskRecord::End;

struct Failure {
  std::string text;  // follows the task's name
  Strings details;
};

// "y = argmax(x, 1)"
std::string calls_text(const Task& task) {
  Strings calls;
  for (const Step& step : task.parameters.empty() ? task.finish : task.forward) {
    Strings arguments = step.operands;
    for (const long long number : step.numbers) arguments.push_back(std::to_string(number));
    calls.push_back(compose("{} = {}({})", step.result, step.operation, join(arguments, ", ")));
  }
  for (const Input& input : task.inputs) calls.push_back(input.name + " is " + tensor_text(input.tensor));
  return join(calls, "; ");
}

// The first step pays for warming up.
std::optional<double> steps_per_second(const TaskRecord& record) {
  if (record.seconds.size() < 2 || !(record.seconds.back() > record.seconds.front())) return std::nullopt;
  return static_cast<double>(record.seconds.size() - 1) / (record.seconds.back() - record.seconds.front());
}

std::optional<double> best_gigaflops(const TaskRecord& record) {
  std::optional<double> best;
  for (size_t i = 1; i < record.seconds.size(); ++i) {
    const double seconds = record.seconds[i] - record.seconds[i - 1];
    if (seconds > 0) best = std::max(best.value_or(0), operations_of_speed_task() / seconds / 1e9);
  }
  return best;
}

std::string goal_text(const TrainingGoal& goal) {
  return goal.last_loss ? compose("loss {:.6f}, {:.2f}%", *goal.last_loss, goal.accuracy)
                        : compose("{:.2f}%", goal.accuracy);
}

class Judge {
 public:
  Judge(const Tasks& tasks, Arithmetic arithmetic, DeviceRun& run)
      : m_tasks(tasks), m_arithmetic(arithmetic), m_run(run) {}

  void judge(const Task& task, const TaskRecord& record) {
    if (task.kind == Task::Kind::speed && record.end == End::done) {
      m_run.gigaflops = best_gigaflops(record);
    } else if (record.end == End::lacks || (record.end == End::raised && is_unsupported(task, record))) {
      m_judgement.untested.push_back(task.name);
    } else {
      const std::optional<double> accuracy = accuracy_of(record.values, task.goal.labels);
      const bool passed = record.end != End::unfinished && holds(task, record);
      if (task.kind != Task::Kind::training) return m_run.checks.push_back({task.name, passed});
      m_run.training = {task.name, goal_text(task.goal),     record.losses,
                        accuracy,  steps_per_second(record), passed};
    }
  }

  Judgement finish() {
    if (m_misplaced.empty()) return std::move(m_judgement);
    // It would be the CPU's speed under the GPU's name.
    m_run.gigaflops.reset();
    const Finding finding{.code = Code::wrong_result,
                          .subject = m_run.framework,
                          .summary = compose("{} silently falls back from {} to the {}", m_run.title(),
                                             m_run.device, m_wrong_place),
                          .effect = "nothing is raised, and the work is not done where it was asked for",
                          .evidence = {{compose("expected on {}, actually on {}: {}", m_run.device,
                                                m_wrong_place, list_some(m_misplaced))}}};
    m_judgement.faults.insert(m_judgement.faults.begin(), {finding});
    return std::move(m_judgement);
  }

 private:
  static bool is_unsupported(const Task& task, const TaskRecord& record) {
    const Strings& phrases = embedded_table("verify/runners.toml").list("unsupported");
    const std::string message = lower(before(record.message, "\n"));
    return task.kind == Task::Kind::answer && task.types() != Strings{"float32"} &&
           std::any_of(phrases.begin(), phrases.end(),
                       [&](const std::string& each) { return contains(message, each); });
  }

  bool holds(const Task& task, const TaskRecord& record) {
    const auto elsewhere = std::find_if(record.places.begin(), record.places.end(),
                                        [&](const std::string& place) { return place != m_run.device; });
    if (elsewhere != record.places.end()) {
      m_wrong_place = *elsewhere == "cpu" ? "CPU" : *elsewhere;
      m_misplaced.push_back(task.name);
      return false;
    }
    const std::optional<Failure> failure =
        record.end == End::raised ? Failure{compose("raises {}", before(record.message, "\n").substr(0, 300))}
        : task.kind == Task::Kind::answer ? answer_failure(task, record)
                                          : training_failure(task, record);
    if (failure) blame(task, *failure, record.message);
    return !failure;
  }

  std::optional<Mismatch> mismatch(const Task& task, const Tensor& expected, Tensor actual) const {
    // A position may have any width.
    if (task.operation.starts_with("arg") && is_integer_type(actual.type)) actual.type = expected.type;
    return compare(expected, actual, tolerance_of(task, expected.type, m_arithmetic));
  }

  std::optional<Failure> answer_failure(const Task& task, const TaskRecord& record) const {
    for (size_t i = 0; i < task.expected.size(); ++i) {
      const Tensor& actual = record.values[i];
      std::optional<Mismatch> wrong = mismatch(task, task.expected[i], actual);
      if (!wrong) continue;
      for (const Task* other : m_tasks) {
        if (other->expected.size() == 1 && other->inputs[0].tensor.values == task.inputs[0].tensor.values &&
            !mismatch(*other, other->expected[0], actual))
          wrong->hint = "that is the right answer to " + other->name;
      }
      Failure failure{wrong->text,
                      {compose("expected {}: {}", task.shown[i], tensor_text(task.expected[i])),
                       compose("actual {}: {}", task.shown[i], tensor_text(actual))}};
      if (!wrong->hint.empty()) failure.details.push_back(wrong->hint);
      return failure;
    }
    return std::nullopt;
  }

  std::optional<Failure> training_failure(const Task& task, const TaskRecord& record) const {
    const TrainingGoal& goal = task.goal;
    const std::optional<double> accuracy = accuracy_of(record.values, goal.labels);
    if (!accuracy) return Failure{"ends without one prediction for each test image"};
    const double slack = m_arithmetic == Arithmetic::cpu ? 1 : m_arithmetic == Arithmetic::gpu ? 5 : 20;
    const auto misses = [&](double loss, double right) {
      return !(std::abs(loss - right) <= goal.loss_tolerance * slack);
    };
    if (goal.first_loss && misses(record.losses.front(), *goal.first_loss))
      return Failure{
          compose("starts with the loss {:.6f}, not {:.6f}", record.losses.front(), *goal.first_loss)};
    constexpr double k_rounding = 1e-9;
    const bool is_wrong = goal.last_loss ? misses(record.losses.back(), *goal.last_loss) ||
                                               std::abs(*accuracy - goal.accuracy) >
                                                   std::min(goal.accuracy_tolerance * slack, 2.0) + k_rounding
                                         : *accuracy < goal.accuracy - goal.accuracy_tolerance - k_rounding;
    if (!is_wrong) return std::nullopt;
    return Failure{compose("ends with loss {:.6f}, {:.2f}%, and the reference has {}", record.losses.back(),
                           *accuracy, goal_text(goal))};
  }

  // A task that relies on a faulty operation, or raises the same error, is more evidence for that finding.
  void blame(const Task& task, const Failure& failure, const std::string& raised) {
    const Strings operations = task.operations();
    for (size_t i = 0; i < m_blamed.size(); ++i) {
      const Task& first = *m_blamed[i];
      WrongResult& fault = m_judgement.faults[i];
      const bool passes_through = first.operation == "copy" && includes(task.types(), first.types()[0]);
      const bool raises_alike = !raised.empty() && before(raised, "\n") == before(fault.raised, "\n");
      if (passes_through || raises_alike || includes(operations, first.operation) ||
          task.kind == Task::Kind::training)
        return fault.finding.evidence.push_back({compose("also: {} {}", task.name, failure.text)});
    }
    Finding finding{
        .code = Code::wrong_result,
        .subject = task.operation,
        .summary = compose("{} on {}: {} {}", m_run.title(), m_run.device, task.name, failure.text)};
    if (task.kind == Task::Kind::answer) finding.evidence.push_back({calls_text(task)});
    for (const std::string& detail : failure.details) finding.evidence.push_back({detail});
    m_blamed.push_back(&task);
    m_judgement.faults.push_back({std::move(finding), raised});
  }

  const Tasks& m_tasks;
  Arithmetic m_arithmetic;
  DeviceRun& m_run;
  Judgement m_judgement;
  Tasks m_blamed;  // the first task of each fault
  Strings m_misplaced;
  std::string m_wrong_place;
};

}  // namespace

Judgement judge(const Tasks& tasks, const Transcript& transcript, Arithmetic arithmetic, DeviceRun& run) {
  Judge judge(tasks, arithmetic, run);
  for (size_t i = 0; i < transcript.tasks.size(); ++i) judge.judge(*tasks[i], transcript.tasks[i]);
  return judge.finish();
}

}  // namespace stackmend::verify
