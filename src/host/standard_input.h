#pragma once

#include <memory>

namespace stackmend {

// Gives the same standard input to a command that is run more than once.
class RepeatedInput {
 public:
  RepeatedInput();
  RepeatedInput(const RepeatedInput&) = delete;
  ~RepeatedInput();

  // False when some of what the runs have read from a pipe could not be kept.
  bool can_repeat() const;
  // For as long as the answer is held, a child's standard input starts where the first run's did. No more
  // is taken from a pipe than the child reads.
  [[nodiscard]] std::shared_ptr<void> start_over();

 private:
  class Source;

  std::unique_ptr<Source> m_source;
};

}  // namespace stackmend
