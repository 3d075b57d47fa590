#pragma once

#include "model/api_need.h"

namespace stackmend {

// What a finding is about, for code to read. Its sentences are for people only.
struct Fault {
  enum class Source {
    files,  // `check` has traced it
    log,    // a message or a real run shows it, and names little but the finding's subject
  };
  enum class Kind { other, module, name, library, symbol };

  Source source = Source::files;
  Kind kind = Kind::other;  // of what is missing
  std::string target;       // set where several are examined together
  std::string key;          // equal for all symptoms of one cause, and for that cause in another version
  std::string user;         // the package that needs it
  std::string provider;     // the package at fault
  Strings missing;          // its own first, then its symptoms'
  Strings failing_imports;  // the one that its effect speaks of first
  Strings modules;          // the top-level modules of the packages that have a part in it
  Strings related;          // other names and paths by which a message may speak of it
  // What another release would have to give, its own first. The fixes of drift are made from these.
  std::vector<ApiNeed> needs;

  // Takes in a symptom that this fault explains.
  void absorb(const Fault& symptom);
  // Whether the top-level package of this module has a part in it.
  bool involves(std::string_view module) const;
};

}  // namespace stackmend
