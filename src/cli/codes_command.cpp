#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/format.h"
#include "base/spelling.h"
#include "cli/output.h"
#include "knowledge/codes.h"
#include "report/json_report.h"

namespace stackmend {
namespace {

const FindingCode& facts_of_code_named(const std::string& name) {
  if (const std::optional<Code> code = code_named(name)) return facts_of(*code);
  Strings names;
  for (const FindingCode& code : finding_codes()) names.push_back(code.name);
  const Strings near = near_names(name, names, 1);
  throw InputError(compose("there is no finding code `{}`; {}", name,
                           near.empty() ? "`stackmend codes` lists them" : "did you mean " + near[0] + "?"));
}

std::string as_json(const std::vector<FindingCode>& codes) {
  nlohmann::ordered_json document = report_json({.command = "codes"});
  for (const FindingCode& code : codes) {
    document["codes"].push_back(
        {{"code", code.name}, {"family", code.family}, {"meaning", code.meaning}, {"repair", code.repair}});
  }
  return json_text(document);
}

void render_index(const std::vector<FindingCode>& codes, Page& page) {
  std::string family;
  for (const FindingCode& code : codes) {
    if (code.family != family) page.wrap(family = code.family, Ink::blue);
    page.write(compose("  {:<26}", code.name), Ink::strong).wrap(code.meaning);
  }
}

void render_entries(const std::vector<FindingCode>& codes, Page& page) {
  for (const FindingCode& code : codes) {
    page.write(code.name, Ink::strong).wrap(compose(": {}", code.family));
    page.write("  meaning: ").wrap(code.meaning).write("  repair:  ").wrap(code.repair);
  }
}

int run_codes(const Arguments& arguments) {
  std::vector<FindingCode> codes;
  for (const std::string& name : arguments.operands) codes.push_back(facts_of_code_named(name));
  const bool index = codes.empty() && !arguments.has("--verbose");
  if (codes.empty()) codes = finding_codes();
  print_result(
      arguments, [&] { return as_json(codes); },
      [&](Page& page) { index ? render_index(codes, page) : render_entries(codes, page); });
  return 0;
}

}  // namespace

Command codes_command() {
  return {.name = "codes",
          .summary = "Say what a finding code means and how it is usually repaired",
          .operands = "[CODE...]",
          .operand_help = "A code from a report; without one, all are listed",
          .examples =
              "  stackmend codes            list them all\n"
              "  stackmend codes api-drift  explain one",
          .run = run_codes,
          .exit_status = "0, or 2 for a code that does not exist"};
}

}  // namespace stackmend
