#pragma once

#include "model/finding.h"

namespace stackmend {

// One operation, or one training run.
struct VerifiedCheck {
  std::string name;
  bool passed = false;
};

struct TrainingRun {
  std::string name;
  std::string reference;  // what it should reach, in words
  std::vector<double> losses;
  std::optional<double> accuracy;  // percent
  std::optional<double> steps_per_second;
  bool passed = false;
};

// One framework on one device.
struct DeviceRun {
  std::string framework;
  std::string version;
  std::string device;
  std::string device_name;
  // Set where this is only a compilation for a GPU, which the CPU does.
  bool only_compiled = false;
  std::vector<VerifiedCheck> checks;
  std::optional<TrainingRun> training;
  std::optional<double> gigaflops;  // of a float32 matrix product

  std::string title() const { return version.empty() ? framework : framework + " " + version; }
};

struct Verification {
  Report report;
  std::vector<DeviceRun> runs;
};

}  // namespace stackmend
