#pragma once

#include "host/child_process.h"
#include "verify/job.h"

// A runner answers on standard output, in lines that start with "@stackmend ". A vertical tab in a text
// stands for a new line.
//
//   ready [VERSION]                          the framework is loaded
//   compiled ARCHITECTURE                    optional
//   device [NAME]                            or `unbuilt WHY` or `unreachable ERROR`, and then only `end`
//   step NUMBER LOSS SECONDS                 these two belong to the task in hand...
//   value PLACE TYPE RANK SIZES... NUMBERS...
//   done, lacks WHAT, raised ERROR           ...and these end it
//   offers DEVICES...                        optional
//   end
namespace stackmend::verify {

struct TaskRecord {
  enum class End { unfinished, done, lacks, raised };

  End end = End::unfinished;
  std::string message;
  std::vector<Tensor> values;
  Strings places;
  std::vector<double> losses;
  std::vector<double> seconds;
};

struct Transcript {
  enum class Stage { starting, ready, opened, unbuilt, unreachable };

  Stage stage = Stage::starting;
  std::string version;
  std::string compiled_for;
  std::string device_text;  // its name, or why it cannot be used
  // Once the device is open, one for each task that was begun.
  std::vector<TaskRecord> tasks;
  Strings offers;
  bool has_ended = false;
  std::string garbled;       // the start of a record that makes no sense; nothing after it was read
  std::string other_output;  // the start of all that was no record
};

class TranscriptReader {
 public:
  explicit TranscriptReader(Tasks tasks) : m_tasks(std::move(tasks)) {}

  // Only a record that takes the job further is progress, so no runner can go on for ever.
  OutputStatus feed(std::string_view output);
  const Transcript& transcript() const { return m_transcript; }

 private:
  bool read_record(std::string_view kind, std::string_view text);
  bool read_task_record(std::string_view kind, std::string_view text);
  bool is_in_task() const;
  void begin_next_task();

  Tasks m_tasks;
  Transcript m_transcript;
  std::string m_line;
  bool m_has_offered = false;
};

}  // namespace stackmend::verify
