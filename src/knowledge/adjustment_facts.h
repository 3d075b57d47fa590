#pragma once

#include "knowledge/fields.h"

// data/adjustments.toml, which explains the fields.
namespace stackmend {

struct BuildTool : Fields {
  std::string kind = required("kind");
  Strings names = required_list("names");
  std::string c = text("c");
  std::string cxx = text("cxx");
  std::string link = text("link");
  Strings jobs = list("jobs");
};

struct StandardsToTry : Fields {
  Strings says = required_list("says");
  Strings standards = list("try");
};

struct KnownSetting : Fields {
  Strings says = required_list("says");
  std::string goal = required("goal");
  Strings c = list("c");
  Strings cxx = list("cxx");
  Strings fortran = list("fortran");
  bool rebuild = flag("rebuild");
  std::string variable = text("variable");
  std::string value = text("value");
};

struct BuildPins : Fields {
  Strings says = required_list("says");
  std::string code = text("code");
  Strings pins = required_list("try");
};

struct AdjustmentFacts : Fields {
  Strings launchers = list("launchers");
  Strings build_files = list("build_files");
  Strings toolchain_folders = list("toolchain_folders");
  Strings standard_headers = list("standard_headers");
  Strings everyday_headers = list("everyday_headers");
  Strings prefix_marks = list("prefix_marks");
  Strings default_library_folders = list("default_library_folders");
  Strings usual_libraries = list("usual_libraries");
  Strings unwanted_libraries = list("unwanted_libraries");
  Strings risky_diagnostics = list("risky_diagnostics");
  Strings usual_standards = list("usual_standards", Form::version);
  Strings architectures = list("architectures", Form::version);
  std::vector<BuildTool> tools = rows<BuildTool>("tool");
  std::vector<StandardsToTry> standards = rows<StandardsToTry>("standard");
  std::vector<KnownSetting> settings = rows<KnownSetting>("setting");
  std::vector<BuildPins> pins = rows<BuildPins>("pin");
};

const AdjustmentFacts& adjustment_facts();

}  // namespace stackmend
