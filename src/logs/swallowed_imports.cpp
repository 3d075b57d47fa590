#include "logs/swallowed_imports.h"

#include "base/format.h"
#include "base/path.h"
#include "logs/log_scanner.h"
#include "logs/ranking.h"
#include "logs/traceback.h"

namespace stackmend {
namespace {

constexpr size_t k_most_judged = 500;

std::string_view top_of(std::string_view module) { return before(module, "."); }
bool is_body(const LiveFrame& frame) { return frame.function == "<module>"; }
size_t indentation(std::string_view line) { return line.find_first_not_of(" \t"); }

// As Python would have printed it, so that the rules for logs can name the fault.
std::string as_traceback(const LiveException& exception) {
  std::string text = "Traceback (most recent call last):\n";
  for (const LiveFrame& frame : exception.frames) {
    text += compose("  File \"{}\", line {}, in {}\n    ...\n", frame.path, frame.line, frame.function);
  }
  return text + compose("{}: {}\n", exception.type, exception.message);
}

class Judge {
 public:
  Judge(const LiveProcess& process, const Machine& machine, const LiveException& exception)
      : m_process(process), m_machine(machine), m_exception(exception), m_raiser(exception.frames.back()) {
    for (const LiveFrame& frame : exception.frames) {
      if (m_lost == nullptr && is_body(frame) && !process.present.contains(frame.module)) m_lost = &frame;
    }
  }

  std::optional<LogFinding> finding(Audience audience) const {
    if (m_exception.frames.front().module == "__main__" && m_lost == nullptr && !is_loader_error()) return {};
    std::vector<Sighting> sightings = scan_log(as_traceback(m_exception)).sightings;
    for (Sighting& each : sightings) each.audience = audience;
    std::vector<LogFinding> findings = rank_sightings(sightings, /*has_failed=*/false);
    if (findings.empty() || findings[0].finding.severity != Severity::error) return std::nullopt;
    const auto sighting = std::find_if(sightings.begin(), sightings.end(), [&](const Sighting& each) {
      return each.outcome->code == findings[0].finding.code;
    });
    const std::optional<Severity> severity = severity_of(*sighting);
    if (!severity) return std::nullopt;
    describe(findings[0].finding, *sighting, *severity);
    findings[0].is_lasting = true;
    return findings[0];
  }

 private:
  bool is_loader_error() const {
    return contains(m_exception.message, ".so") && m_exception.type != "AttributeError" &&
           !m_exception.message.starts_with("cannot import name");
  }
  bool lost_a_package() const { return m_lost != nullptr && !contains(m_lost->module, "."); }

  std::optional<Severity> severity_of(const Sighting& sighting) const {
    const Code code = sighting.outcome->code.value();
    if (is_one_of(code,
                  {Code::module_not_found, Code::api_drift, Code::source_tree_shadowing, Code::python_abi}) &&
        !is_loader_error()) {
      return is_drift(sighting)
                 ? std::optional(lost_a_package() || m_lost == nullptr ? Severity::error : Severity::warning)
                 : std::nullopt;
    }
    if (was_loaded_later(sighting.field("library")) || was_loaded_later(sighting.field("user")))
      return std::nullopt;
    // A library that is asked for by name may well be absent; one that an import needs may not.
    const bool is_absent = code == Code::library_not_found || code == Code::driver_missing;
    if (m_lost == nullptr && (!is_loader_error() || (is_absent && m_exception.type == "OSError")))
      return std::nullopt;
    if (code == Code::driver_missing)
      return lost_a_package() ? std::optional(Severity::warning) : std::nullopt;
    return is_absent && !lost_a_package() ? Severity::warning : Severity::error;
  }

  // A name or a submodule that another installed package lacks.
  bool is_drift(const Sighting& sighting) const {
    std::string module = sighting.field("module");
    const bool lacks_name = !sighting.field("name").empty();
    // Python 2 does not say where the name was looked for.
    if (module.empty() || (!lacks_name && !contains(module, "."))) return false;
    const LiveFrame& user = lacks_name && !is_body(m_raiser) && m_exception.frames.size() > 1
                                ? m_exception.frames[m_exception.frames.size() - 2]
                                : m_raiser;
    if (top_of(module) == top_of(user.module)) return false;
    // A made-up module, such as six.moves, has whatever the platform has.
    if (m_lost != nullptr) return !contains(m_exception.message, "(unknown location)");
    return m_process.installed.contains(std::string(top_of(module))) &&
           m_exception.type != "AttributeError" && follows_import_of(top_of(module));
  }

  // `try: import cupy; from cupy.util import X` throws a working package away. Where the first touch of
  // a package fails, the code only asks which version it has.
  bool follows_import_of(std::string_view package) const {
    const std::string source = m_machine.files.read_text(absolute(m_raiser.path)).value_or("");
    const std::vector<std::string_view> lines = split_lines(source);
    if (m_raiser.line == 0 || m_raiser.line > lines.size() || !is_body(m_raiser)) return false;
    const size_t own_indentation = indentation(lines[m_raiser.line - 1]);
    bool is_imported = false;
    for (size_t index = m_raiser.line - 1; index-- > 0;) {
      const std::vector<std::string_view> words = split_words(lines[index]);
      if (words.empty() || words[0].starts_with('#')) continue;
      if (indentation(lines[index]) < own_indentation)
        return is_imported && words[0] == "try:" && !retries(lines, package);
      is_imported |= imports(words, package);
    }
    return false;
  }

  static bool imports(const std::vector<std::string_view>& words, std::string_view package) {
    return words.size() > 1 && is_one_of(words[0], {"import", "from"}) &&
           top_of(before(words[1], ";")) == package;
  }

  // The handler imports the same package in another way, so nothing is lost.
  bool retries(const std::vector<std::string_view>& lines, std::string_view package) const {
    const size_t own_indentation = indentation(lines[m_raiser.line - 1]);
    bool in_handler = false;
    for (size_t index = m_raiser.line; index < lines.size(); ++index) {
      const std::vector<std::string_view> words = split_words(lines[index]);
      if (words.empty()) continue;
      if (indentation(lines[index]) < own_indentation && !(in_handler = words[0].starts_with("except")))
        return false;
      if (in_handler && imports(words, package)) return true;
    }
    return false;
  }

  // torch, for one, tries a library, loads what that needs, and tries again.
  bool was_loaded_later(std::string_view library) const {
    return !library.empty() &&
           std::any_of(m_process.libraries.begin(), m_process.libraries.end(),
                       [&](const auto& each) { return file_name(each).starts_with(file_name(library)); }) &&
           m_lost == nullptr;
  }

  std::string absolute(const std::string& path) const { return join_path(m_machine.working_directory, path); }

  Evidence source_line(const LiveFrame& frame, std::string remark) const {
    const std::string source = m_machine.files.read_text(absolute(frame.path)).value_or("");
    const std::vector<std::string_view> lines = split_lines(source);
    const std::string_view inside = after(frame.path, "-packages/");
    return {
        .text = std::move(remark),
        .path = inside.empty() ? frame.path : std::string(inside),
        .line = frame.line,
        .excerpt = std::string(frame.line > 0 && frame.line <= lines.size() ? lines[frame.line - 1] : "")};
  }

  void describe(Finding& finding, const Sighting& sighting, Severity severity) const {
    const LiveFrame& catcher = m_exception.frames.front();
    const auto body = std::find_if(m_exception.frames.rbegin(), m_exception.frames.rend(), is_body);
    const LiveFrame& failing = body == m_exception.frames.rend() ? catcher : *body;
    finding.severity = severity;
    finding.is_swallowed = true;
    finding.summary += "; the failure is swallowed";
    finding.effect = m_lost != nullptr ? compose("{} is installed, but silently not imported", m_lost->module)
                                       : compose("{} carries on without it, in silence", catcher.module);
    std::erase_if(finding.evidence, [](const Evidence& each) { return !each.excerpt.empty(); });
    const std::string message = mask_log_text(
        compose("{}: {}", m_exception.type, before(trim(m_exception.message), "\n")), sighting.audience,
        mask_fields(sighting.fields, sighting.shown, sighting.audience).names);
    finding.evidence.insert(finding.evidence.begin(), source_line(failing, message));
    if (&failing != &catcher && &catcher != m_lost) {
      finding.evidence.insert(finding.evidence.begin() + 1, source_line(catcher, "caught here"));
    }
  }

  const LiveProcess& m_process;
  const Machine& m_machine;
  const LiveException& m_exception;
  const LiveFrame& m_raiser;
  const LiveFrame* m_lost = nullptr;  // the outermost module that failed and stayed unimported
};

}  // namespace

std::vector<LogFinding> swallowed_imports(const LiveProcess& process, const Machine& machine,
                                          Audience audience) {
  std::vector<LogFinding> findings;
  // Without the closing records, a failure cannot be told from one that was mended by a second try.
  if (!process.has_ended) return findings;
  std::set<std::string> judged;
  std::set<std::string> missed_a_package;
  for (const LiveException& exception : process.exceptions) {
    const bool is_absent_package =
        exception.type == "ModuleNotFoundError" && !contains(exception.missing, ".");
    if (is_absent_package) missed_a_package.insert(exception.frames.front().path);
    // A module that looks for an optional package, and then gives up in its own words, is in order.
    const bool gives_up = exception.type == "ImportError" && exception.missing.empty() &&
                          missed_a_package.contains(exception.frames.back().path) &&
                          !contains(exception.message, ".so");
    if (is_absent_package || gives_up || judged.size() == k_most_judged) continue;
    if (!judged.insert(exception.message + exception.frames.front().path).second) continue;
    if (std::optional<LogFinding> finding = Judge(process, machine, exception).finding(audience)) {
      findings.push_back(std::move(*finding));
    }
  }
  return findings;
}

}  // namespace stackmend
