#include "ops/verify/runner_progress.h"

#include <utility>

#include "base/format.h"

namespace stackmend::verify {
namespace {

constexpr size_t k_steps_of_a_long_training = 100;

}  // namespace

RunnerProgress::RunnerProgress(Ui& ui, std::string title) : m_ui(ui), m_title(std::move(title)) {
  show("starting");
}

void RunnerProgress::show(const std::string& text, bool is_milestone) const {
  m_ui.show(event::RunnerAdvanced{m_title + ": " + text, is_milestone});
}

void RunnerProgress::follow(const Tasks& tasks, const Transcript& transcript) {
  if (transcript.tasks.empty()) return;
  const Task& task = *tasks[transcript.tasks.size() - 1];
  const TaskRecord& record = transcript.tasks.back();
  const size_t steps = record.losses.size();
  if (task.step_count < k_steps_of_a_long_training || steps < 2) return show(task.name);
  const double pace = (record.seconds.back() - record.seconds.front()) / static_cast<double>(steps - 1);
  const std::string text =
      compose("{}, step {} of {}, loss {:.4f}, {:.0f} s left", task.name, steps, task.step_count,
              record.losses.back(), pace * static_cast<double>(task.step_count - steps));
  const size_t tenths = steps * 10 / task.step_count;
  show(text, std::exchange(m_tenths, tenths) < tenths);
}

}  // namespace stackmend::verify
