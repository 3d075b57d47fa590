#pragma once

#include "model/plan.h"
#include "report/page.h"

namespace stackmend {

std::string render_plan_json(const Plan& plan);

// The packages, the remarks and last the commands; or the refusal in full.
void render_plan(const Plan& plan, Page& page);

}  // namespace stackmend
