#include "report/verify_report.h"

#include <array>
#include <cmath>
#include <utility>

#include "base/format.h"

namespace stackmend {
namespace {

constexpr size_t k_curve_columns = 40;
constexpr size_t k_curve_rows = 4;

std::string rate_text(double rate) { return compose("{:.{}f}", rate, rate < 10 ? 1 : 0); }

// The mean loss of each stretch of steps, on a logarithmic scale. A short run gets a single row.
void render_loss_curve(const std::vector<double>& losses, Page& page) {
  static constexpr std::array k_bars = {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  constexpr double k_levels = k_bars.size() - 1;
  if (losses.size() < k_curve_columns) return;
  std::vector<double> heights;
  for (size_t column = 0; column < k_curve_columns; ++column) {
    const size_t first = column * losses.size() / k_curve_columns,
                 end = (column + 1) * losses.size() / k_curve_columns;
    double total = 0;
    for (size_t i = first; i < end; ++i) total += losses[i];
    heights.push_back(std::log(total / static_cast<double>(end - first)));
    if (!std::isfinite(heights.back())) return;
  }
  const auto [low, high] = std::minmax_element(heights.begin(), heights.end());
  const size_t rows = losses.size() == k_curve_columns ? 1 : k_curve_rows;
  for (size_t row = rows; row-- > 0;) {
    const bool is_labelled = row == 0 || row == rows - 1;
    page.write(
        compose("{:>10} ", is_labelled ? compose("{:.3g}", std::exp(row == rows - 1 ? *high : *low)) : ""),
        Ink::faint);
    std::string line;
    for (const double height : heights) {
      const double share = *high > *low ? (height - *low) / (*high - *low) : 0;
      const double level =
          1 + share * (static_cast<double>(rows) * k_levels - 1) - static_cast<double>(row) * k_levels;
      line += k_bars.at(static_cast<size_t>(std::clamp(std::round(level), 0.0, k_levels)));
    }
    page.write(line.substr(0, line.find_last_not_of(' ') + 1), Ink::blue).end_line();
  }
}

void render_verdict(bool passed, const std::string& text, Page& page) {
  page.write(passed ? "  pass " : "  FAIL ", passed ? Ink::green : Ink::red).wrap(text);
}

void render_training(const TrainingRun& training, Page& page) {
  std::string text = compose("{}, {}", training.name, count_of(training.losses.size(), "step"));
  if (!training.losses.empty()) text += compose(": loss {:.6f}", training.losses.back());
  if (training.accuracy) text += compose(", {:.2f}%", *training.accuracy);
  text += compose(" (reference: {})", training.reference);
  render_verdict(training.passed, text, page);
  render_loss_curve(training.losses, page);
}

void render_speed(const DeviceRun& run, const std::vector<DeviceRun>& all, Page& page) {
  Strings rates;
  if (run.gigaflops) rates.push_back(rate_text(*run.gigaflops) + " GFLOP/s in matmul");
  if (run.training && run.training->steps_per_second)
    rates.push_back(rate_text(*run.training->steps_per_second) + " training steps/s");
  if (rates.empty()) return;
  page.write("  speed: " + join(rates, ", "));
  for (const DeviceRun& cpu : all) {
    if (run.device == "cpu" || cpu.device != "cpu" || cpu.framework != run.framework || !cpu.gigaflops ||
        !run.gigaflops)
      continue;
    const double ratio = *run.gigaflops / *cpu.gigaflops;
    page.write(compose("; matmul is {} times as {} as on the CPU", rate_text(ratio < 1 ? 1 / ratio : ratio),
                       ratio < 1 ? "SLOW" : "fast"),
               ratio < 1 ? Ink::yellow : Ink::plain);
  }
  page.end_line();
}

void render_checks(const DeviceRun& run, Detail detail, Page& page) {
  const auto passed = std::count_if(run.checks.begin(), run.checks.end(),
                                    [](const VerifiedCheck& each) { return each.passed; });
  if (detail == Detail::everything || run.only_compiled) {
    for (const VerifiedCheck& check : run.checks) render_verdict(check.passed, check.name, page);
  } else if (!run.checks.empty()) {
    render_verdict(passed == std::ssize(run.checks),
                   compose("{} of {} known answers", passed, run.checks.size()), page);
  }
}

}  // namespace

void render_verification(const Verification& verification, Detail detail, Page& page) {
  Report rest = verification.report;
  for (const std::string& target : std::exchange(rest.targets, {})) page.wrap_at(2, target, Ink::strong);
  for (const DeviceRun& run : verification.runs) {
    page.end_line().write(run.only_compiled ? run.title() : compose("{} on {}", run.title(), run.device),
                          Ink::strong);
    page.write(run.device_name.empty() ? "" : " (" + run.device_name + ")").end_line();
    render_checks(run, detail, page);
    if (run.training) render_training(*run.training, page);
    render_speed(run, verification.runs, page);
  }
  // What was not tested is as much a part of the answer as what passed.
  render_terminal(rest, rest.count(Severity::error) == 0 ? Detail::everything : detail, page);
}

}  // namespace stackmend
