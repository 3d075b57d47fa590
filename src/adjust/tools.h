#pragma once

#include "adjust/invocation.h"
#include "base/file_view.h"
#include "knowledge/adjustment_facts.h"

// Which programs a command is made of.
namespace stackmend::adjust {

class Tools {
 public:
  explicit Tools(const Strings& arguments);

  // The kind of the program itself, behind `time`, `ccache` and `python -m`: a `[[tool]]` of the table.
  // Empty for a script or an unknown program. Only then can an argument be added.
  const std::string& direct() const { return m_direct; }
  size_t program_index() const { return m_index; }
  // Also as a word of `sh -c`.
  bool uses(std::string_view kind) const { return includes(m_kinds, kind); }
  // The arguments, with the script of `sh -c` cut into its words.
  const Strings& words() const { return m_words; }

 private:
  std::string m_direct;
  size_t m_index = 0;
  Strings m_kinds;
  Strings m_words;
};

}  // namespace stackmend::adjust
