#pragma once

#include "model/plan.h"
#include "ops/request.h"

namespace stackmend {

struct PlanRequest {
  Strings packages;                        // requirements, such as "jax==0.6.2"
  Strings requirement_files;               // "-" is standard input
  std::optional<std::string> environment;  // or a snapshot; by default the active environment
  MachineOptions machine;
  std::optional<Version> glibc;
  std::optional<Version> ocaml;
  std::optional<Installer::Kind> installer;  // pip, uv or conda
  GpuOptions gpu;
  ReleaseOptions releases;
};

struct PlanResult {
  Plan plan;
  Os os;  // where its steps are to be run
};

namespace ops {
PlanResult plan(const PlanRequest& request);
}  // namespace ops

}  // namespace stackmend
