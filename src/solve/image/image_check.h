#pragma once

#include "model/plan.h"
#include "solve/image/image_stages.h"

namespace stackmend {

// Holds each stage's base image, its install lines and the host's GPU against one another. Evidence has the
// line, and `path`.
void check_image(const Knowledge& tables, const std::vector<ImageStage>& stages, const PlanMachine& host,
                 const std::string& path, Report& report);

}  // namespace stackmend
