#pragma once

#include <map>

#include "base/text.h"

namespace stackmend::adjust {

using Variables = std::map<std::string, std::string>;

struct CompilerOptions {
  Strings c;
  Strings cxx;
  Strings fortran;
  Strings link;
  Strings nvcc;
  // The GPU architectures in nvcc's own options that give way to another, as "30" does to "75".
  Strings refused_architectures;
  std::string architecture;

  bool is_for_host() const { return !c.empty() || !cxx.empty() || !fortran.empty() || !link.empty(); }
  bool is_for_nvcc() const { return !nvcc.empty() || !refused_architectures.empty(); }
  void add(const CompilerOptions& other);
  bool operator==(const CompilerOptions&) const = default;
};

// The user's command in surroundings that remedies may change. `launch_of` makes it something to run.
struct Invocation {
  Strings arguments;
  Variables variables;  // all of them
  std::string directory;
  std::vector<Strings> preparations;  // commands that run first

  CompilerOptions shimmed;  // added by scripts that come before the compilers on PATH
  // For a build that calls the compiler by its full path.
  CompilerOptions inside_gcc;
  CompilerOptions inside_clang;
  bool gives_nvcc_to_make = false;
  Variables link_names;  // "libcudnn.so", and the versioned file that it stands for
  Strings pins;
  Strings pin_variables;  // that name the file of the pins
  std::string new_directory;

  std::string variable(const std::string& name) const;
  // To a list of directories, unless it is there already.
  void prepend_directory(const std::string& name, const std::string& entry);
  void append_directory(const std::string& name, const std::string& entry);
  void append_words(const std::string& name, const Strings& words);
  bool operator==(const Invocation&) const = default;
};

// A leading `env NAME=VALUE` goes into the variables, where it would otherwise undo a remedy.
Invocation invocation_of(Strings command, Variables variables, std::string directory);

}  // namespace stackmend::adjust
