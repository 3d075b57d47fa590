#include "knowledge/row_reader.h"

#include "base/amd_target.h"
#include "base/error.h"
#include "base/format.h"
#include "base/gpu_target.h"
#include "base/spelling.h"
#include "base/version.h"

namespace stackmend {

const Strings& RowReader::list(std::string_view key, Form form) {
  add_once(m_known, key);
  if (m_row.tables.contains(key)) refuse(compose("{} is a table, and should be a value", key));
  for (const std::string& value : m_row.list(key)) {
    const auto expect = [&](bool is_valid, std::string_view what) {
      if (!is_valid) refuse(compose("{} is `{}`, and should be {}", key, value, what));
    };
    if (form == Form::version) expect(Version::parse(value).has_value(), "a version");
    if (form == Form::target)
      expect(GpuTarget::parse(value).has_value(), "a target such as sm_86 or compute_90");
    if (form == Form::amd_target) expect(AmdTarget::parse(value).has_value(), "a target such as gfx1100");
    if (form == Form::capability)
      expect(ComputeCapability::parse(value).has_value(), "a compute capability in quotes, such as \"8.6\"");
  }
  return m_row.list(key);
}

std::string RowReader::text(std::string_view key, Form form) {
  const Strings& values = list(key, form);
  return values.empty() ? "" : values.front();
}

bool RowReader::flag(std::string_view key, bool otherwise) {
  const std::string value = one_of(key, {"true", "false"});
  return value.empty() ? otherwise : value == "true";
}

const std::vector<Table>& RowReader::rows(std::string_view key) {
  add_once(m_known, key);
  if (m_row.values.contains(key)) refuse(compose("{} is a value, and should be a table", key));
  return m_row.rows(key);
}

std::string RowReader::one_of(std::string_view key, const Strings& names) {
  std::string value = text(key);
  if (!value.empty() && !includes(names, value))
    refuse(compose("{} is `{}`, and should be one of {}", key, value, join(names, ", ")));
  return value;
}

void RowReader::require(std::initializer_list<std::string_view> keys) {
  for (const std::string_view key : keys) {
    if (m_row.list(key).empty()) refuse(compose("it lacks `{}`", key));
  }
}

void RowReader::refuse(std::string fault) {
  if (!m_fault) m_fault = std::move(fault);
}

void RowReader::finish() const {
  const auto expect_known = [&](const std::string& key) {
    if (!includes(m_known, key)) throw InputError(no_such("field", key, m_known));
  };
  for (const auto& each : m_row.values) expect_known(each.first);
  for (const auto& each : m_row.tables) expect_known(each.first);
  if (m_fault) throw InputError(*m_fault);
}

std::string no_such(std::string_view what, const std::string& name, const Strings& known) {
  const Strings near = near_names(name, known, 1);
  return compose("there is no {} `{}`; {}", what, name,
                 near.empty() ? "there are " + join(known, ", ") : "did you mean " + near[0] + "?");
}

}  // namespace stackmend
