#pragma once

#include "diagnose/cause.h"
#include "formats/wheel_tags.h"
#include "model/machine.h"
#include "model/program.h"
#include "simulate/trace/trace.h"

// A project that has no environment.
namespace stackmend {

// What a project's code shows by itself.
struct ProgramNeeds {
  // Each dotted name and each form of call that it takes from outside, with the surest place that does.
  std::vector<trace::Use> uses;
  // The Pythons whose grammar takes the files that were read, and the line that sets each limit.
  struct Limit {
    python::Series python = 0;
    std::optional<python::Feature> feature;
    python::Place place;
  };
  Limit oldest{python::k_oldest_series};
  Limit newest{python::k_newest_series};
};

// `python` is an assumed environment without packages. Its version and system decide the program's guards.
ProgramNeeds needs_of(const Machine& machine, const PythonEnvironment& python, const Program& program);

// Gives the environment the releases that an install of the project's requirements and imports would take
// today, as far as the history knows them. The causes are the pins that cannot be installed, or not together.
Causes assume_releases(const Machine& machine, const Program& program, const WheelTarget& wheels,
                       PythonEnvironment& environment);

// Those causes, with what the program's code meets in the assumed releases.
Causes find_uninstalled_causes(const Machine& machine, const Target& target, const Program& program,
                               Causes of_pins, Report& report);

}  // namespace stackmend
