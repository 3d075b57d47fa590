#pragma once

#include "formats/wheel.h"
#include "formats/wheel_tags.h"
#include "model/environment.h"
#include "model/machine.h"

namespace stackmend {

// The platforms to judge a wheel on: those of its tags, of which a universal2 wheel has two. `host` and what
// the user gave settle what the tags leave open. Throws InputError for a system that cannot be checked.
std::vector<GivenPlatform> platforms_of_wheel(const Wheel& wheel, const WheelName& name, const Machine& host);

// A machine that has nothing but one wheel, installed for a Python whose files are taken on trust.
class WheelMachine {
 public:
  // The wheel's own path stands for the prefix.
  WheelMachine(const Wheel& wheel, const std::string& path, const GivenPlatform& platform);
  WheelMachine(const WheelMachine&) = delete;
  WheelMachine& operator=(const WheelMachine&) = delete;

  const Machine& machine() const { return m_machine; }
  const Target& target() const { return m_target; }
  const std::string& site() const { return m_site; }

 private:
  OverlayView m_files;
  Machine m_machine;
  std::string m_site;
  Target m_target;
};

}  // namespace stackmend
