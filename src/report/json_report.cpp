#include "report/json_report.h"

#include <nlohmann/json.hpp>

#include "base/url_mask.h"

namespace stackmend {
namespace {

using Json = nlohmann::ordered_json;

Json evidence_json(const Evidence& evidence) {
  Json json = Json::object();
  if (!evidence.path.empty()) json["path"] = evidence.path;
  if (evidence.line != 0) json["line"] = evidence.line;
  json["text"] = evidence.text;
  if (!evidence.excerpt.empty()) json["excerpt"] = evidence.excerpt;
  return json;
}

Json remedy_json(const Remedy& remedy) {
  Json commands = Json::array();
  for (const Action& action : remedy.actions) commands.push_back(command_for(action));
  return {{"summary", remedy.summary}, {"automatic", remedy.automatic}, {"commands", commands}};
}

Json finding_json(const Finding& finding) {
  Json json = {{"code", name_of(finding.code)},
               {"severity", name_of(finding.severity)},
               {"confidence", name_of(finding.confidence)},
               {"subject", finding.subject},
               {"summary", finding.summary}};
  if (!finding.effect.empty()) json["effect"] = finding.effect;
  json["evidence"] = Json::array();
  for (const Evidence& evidence : finding.evidence) json["evidence"].push_back(evidence_json(evidence));
  json["remedies"] = Json::array();
  for (const Remedy& remedy : finding.remedies) json["remedies"].push_back(remedy_json(remedy));
  return json;
}

// As Page does for the terminal.
void hide_url_secrets(Json& value, bool is_command) {
  if (value.is_string()) {
    auto& text = value.get_ref<std::string&>();
    text = is_command ? without_logins(text) : mask_urls(text);
  } else if (value.is_structured()) {
    for (const auto& item : value.items())
      hide_url_secrets(item.value(),
                       is_command || (item.value().is_array() && contains(item.key(), "command")));
  }
}

}  // namespace

Json report_json(const Report& report) {
  Json json = {{"schema", 1}, {"command", report.command}};
  json["targets"] = report.targets;
  json["findings"] = Json::array();
  for (const Finding& finding : report.findings) json["findings"].push_back(finding_json(finding));
  json["unknown"] = Json::array();
  for (const Unknown& each : report.unknown) {
    Json& row = json["unknown"].emplace_back(Json{{"what", each.what}, {"why", each.why}});
    if (each.is_decisive) row["decisive"] = true;
  }
  json["examined"] = report.fits;
  for (const std::string& line : report.examined) json["examined"].push_back(line);
  return json;
}

std::string json_text(const Json& document) {
  Json safe = document;
  hide_url_secrets(safe, /*is_command=*/false);
  return safe.dump(2, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace) + "\n";
}

std::string render_json(const Report& report) { return json_text(report_json(report)); }

std::string render_json_error(const std::string& command, const std::string& message) {
  Json json = report_json({.command = command});
  json["error"] = message;
  return json_text(json);
}

}  // namespace stackmend
