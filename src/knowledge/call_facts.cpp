#include "knowledge/call_facts.h"

namespace stackmend {

CallFacts::NameMap CallFacts::inverted(const ListsByName& lists) {
  NameMap result;
  for (const auto& [meaning, names] : lists) {
    for (const std::string& name : names) result[name] = meaning;
  }
  return result;
}

const CallFacts& call_facts() {
  static const auto facts = Fields::decode<CallFacts>({&embedded_table("calls.toml")});
  return facts;
}

const LayoutFacts& layout_facts() {
  static const auto facts = Fields::decode<LayoutFacts>({&embedded_table("projects.toml")});
  return facts;
}

}  // namespace stackmend
