#pragma once

#include "diagnose/check.h"
#include "model/log_finding.h"

namespace stackmend {

// Settles from the machine what a log leaves open. A failed import or load is traced through the target by
// `check`, whose finding then takes the log's place; a missing file is looked for under `prefixes`.
// `gpu` is asked only about a fault of the GPU.
void settle_log(LogDiagnosis& diagnosis, const Machine& machine, const std::optional<Target>& target,
                const Strings& prefixes, const std::shared_future<GpuFacts>& gpu = {});

}  // namespace stackmend
