#include "history/signatures.h"

namespace stackmend {
namespace {

const Parameter* parameter_named(const Signature& signature, std::string_view name) {
  for (const Parameter& parameter : signature.parameters) {
    if (!parameter.is_variadic() && parameter.name == name) return &parameter;
  }
  return nullptr;
}

}  // namespace

Presence presence_of_parameter(const Definition& callable, std::string_view parameter) {
  if (!callable.signature)
    return callable.presence == Presence::missing ? Presence::missing : Presence::unknown;
  if (parameter_named(*callable.signature, parameter) != nullptr) return Presence::present;
  const std::vector<Parameter>& all = callable.signature->parameters;
  const bool takes_any = !all.empty() && all.back().kind == Parameter::Kind::var_keyword;
  return takes_any || callable.signature->is_wrapped ? Presence::unknown : Presence::missing;
}

Strings breaking_changes(const Signature& older, const Signature& newer) {
  Strings gone;
  Strings keyword_only;
  Strings required;
  for (const Parameter& parameter : older.parameters) {
    if (parameter.is_variadic() || parameter.kind == Parameter::Kind::positional_only) continue;
    const Parameter* now = parameter_named(newer, parameter.name);
    if (now == nullptr) {
      gone.push_back(parameter.name);
    } else if (now->kind == Parameter::Kind::keyword_only && parameter.kind != now->kind) {
      keyword_only.push_back(parameter.name);
    }
  }
  for (const Parameter& parameter : newer.parameters) {
    const Parameter* was = parameter_named(older, parameter.name);
    const bool is_renamed =
        was == nullptr && (!gone.empty() || parameter.kind == Parameter::Kind::positional_only);
    if (parameter.is_required && !is_renamed && (was == nullptr || !was->is_required))
      required.push_back(parameter.name);
  }
  Strings changes;
  if (!gone.empty()) changes.push_back("no longer lists " + join(gone, ", "));
  if (!keyword_only.empty()) changes.push_back("makes keyword-only: " + join(keyword_only, ", "));
  if (!required.empty()) changes.push_back("requires " + join(required, ", "));
  return changes;
}

}  // namespace stackmend
