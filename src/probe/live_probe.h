#pragma once

#include <map>

#include "host/scratch_directory.h"
#include "host/watched_command.h"
#include "model/live_run.h"

namespace stackmend {

// Gets data/python/live_probe.py into every Python that a command starts, by way of PYTHONPATH, and reads
// what it recorded.
class LiveProbe {
 public:
  LiveProbe();

  // Its directory could be written.
  bool is_ready() const { return m_is_ready; }
  // The variables for the command. The loader's log is the only witness of a crash in a library's start-up,
  // and is asked for only if the command is Python itself, since a build would write thousands.
  std::map<std::string, std::string> variables_for(const Strings& command,
                                                   std::map<std::string, std::string> variables) const;
  // The loader writes its log to the first free descriptor, even after the program has closed it and opened
  // a file of its own under that number. This keeps the low numbers from it, and the probe frees them.
  DescriptorFilling filling_for(const std::map<std::string, std::string>& variables) const;
  // In the order in which the processes were numbered.
  std::vector<LiveProcess> processes() const;

 private:
  ScratchDirectory m_directory;
  bool m_is_ready = false;
};

}  // namespace stackmend
