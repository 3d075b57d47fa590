#include "logs/log_platform.h"

#include "base/error.h"
#include "knowledge/row_reader.h"

namespace stackmend {
namespace {

const Table& platform_named(const std::string& name) {
  Strings names;
  for (const Table& row : embedded_table("logs/platforms.toml").rows("platform")) {
    if (row.text("name") == name) return row;
    names.push_back(row.text("name"));
  }
  throw InputError(no_such("platform", name, names));
}

bool is_platform_of(const Table& platform, const Machine& machine) {
  const auto exists = [&](const std::string& path) {
    return machine.files.status(path).kind != FileKind::absent;
  };
  const auto is_set = [&](const std::string& name) { return !machine.variable(name).empty(); };
  if (std::ranges::any_of(platform.list("not_with_files"), exists)) return false;
  return platform.text("os") == key_of(machine.os) || platform.text("architecture") == machine.architecture ||
         std::ranges::any_of(platform.list("files"), exists) ||
         std::ranges::any_of(platform.list("variables"), is_set);
}

// Asked only for the platforms that a sighting has a case for, since each costs a pattern to compile.
class LogPlatforms {
 public:
  LogPlatforms(const std::vector<Sighting>& sightings, std::span<const LogLine> lines, const Machine* writer)
      : m_writer(writer) {
    // Those in the middle of a long log are not among its lines.
    for (const Sighting& sighting : sightings) m_text.append(with_plain_punctuation(sighting.shown)) += '\n';
    for (const LogLine& line : lines) {
      if (!line.is_source) m_text.append(line.text) += '\n';
    }
  }

  // Nothing unless all of them are shown.
  std::optional<LogFields> fields_of(const Strings& names) {
    LogFields fields;
    for (const std::string& name : names) {
      const auto [known, is_new] = m_known.try_emplace(name);
      if (is_new) known->second = read(platform_named(name));
      if (!known->second) return std::nullopt;
      fields.insert(known->second->begin(), known->second->end());
    }
    return fields;
  }

 private:
  std::optional<LogFields> read(const Table& platform) const {
    std::optional<PatternMatch> sign = find_pattern(join(platform.list("signs"), "|"), m_text);
    if (!sign) {
      const bool is_writers = m_writer != nullptr && is_platform_of(platform, *m_writer);
      return is_writers ? std::optional(LogFields()) : std::nullopt;
    }
    for (const std::string& pattern : platform.list("details")) {
      if (std::optional<PatternMatch> detail = find_pattern(pattern, m_text))
        sign->fields.merge(detail->fields);
    }
    return std::move(sign->fields);
  }

  const Machine* m_writer;
  std::string m_text;
  std::map<std::string, std::optional<LogFields>> m_known;
};

}  // namespace

void choose_platform_cases(std::vector<Sighting>& sightings, std::span<const LogLine> lines,
                           const Machine* writer) {
  if (std::ranges::all_of(sightings, [](const Sighting& each) { return each.platform_cases.empty(); }))
    return;
  LogPlatforms platforms(sightings, lines, writer);
  for (Sighting& sighting : sightings) {
    for (const RuleOutcome* special : sighting.platform_cases) {
      std::optional<LogFields> fields = platforms.fields_of(special->on);
      if (!fields) continue;
      sighting.outcome = special;
      sighting.fields.merge(*fields);
      break;
    }
  }
  std::erase_if(sightings, [](const Sighting& each) { return each.outcome->ignore; });
}

void check_platform_name(const std::string& name) { platform_named(name); }

}  // namespace stackmend
