#include "knowledge/adjustment_facts.h"

#include "knowledge/knowledge.h"

namespace stackmend {

const AdjustmentFacts& adjustment_facts() {
  static const auto facts = Fields::decode<AdjustmentFacts>(knowledge().facts("adjustments"));
  return facts;
}

}  // namespace stackmend
