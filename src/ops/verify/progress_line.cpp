#include "ops/verify/progress_line.h"

#include <utility>

#include "base/format.h"
#include "host/this_process.h"

namespace stackmend::verify {
namespace {

constexpr size_t k_steps_of_a_long_training = 100;

}  // namespace

ProgressLine::ProgressLine(std::string title)
    : m_title(std::move(title)), m_columns(terminal_of(Stream::error).columns) {
  show("starting");
}

ProgressLine::~ProgressLine() {
  if (m_columns > 0) write_to(Stream::error, "\r" + std::string(m_columns - 1, ' ') + "\r");
}

void ProgressLine::show(const std::string& text) const {
  if (m_columns > 0)
    write_to(Stream::error, compose("\r{:<{}.{}}", m_title + ": " + text, m_columns - 1, m_columns - 1));
}

void ProgressLine::follow(const Tasks& tasks, const Transcript& transcript) {
  if (transcript.tasks.empty()) return;
  const Task& task = *tasks[transcript.tasks.size() - 1];
  const TaskRecord& record = transcript.tasks.back();
  const size_t steps = record.losses.size();
  if (task.step_count < k_steps_of_a_long_training || steps < 2) return show(task.name);
  const double pace = (record.seconds.back() - record.seconds.front()) / static_cast<double>(steps - 1);
  const std::string text =
      compose("{}, step {} of {}, loss {:.4f}, {:.0f} s left", task.name, steps, task.step_count,
              record.losses.back(), pace * static_cast<double>(task.step_count - steps));
  show(text);
  const size_t tenths = steps * 10 / task.step_count;
  if (std::exchange(m_tenths, tenths) < tenths && m_columns == 0)
    write_to(Stream::error, m_title + ": " + text + "\n");
}

}  // namespace stackmend::verify
