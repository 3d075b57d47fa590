#include "knowledge/knowledge.h"

#include "base/memo.h"
#include "knowledge/added_tables.h"

namespace stackmend {

struct Knowledge::State {
  std::vector<std::shared_ptr<const AddedTables>> added;
  Memo<std::any> rows;

  // The users' files, and as null the built-in tables, the one that prevails first.
  Rows<AddedTables> in_order() const {
    Rows<AddedTables> sources = {nullptr};
    for (const auto& each : added)
      sources.insert(each->is_outdated ? sources.end() : std::ranges::find(sources, nullptr), each.get());
    return sources;
  }
};

Knowledge::Knowledge() {
  // Never torn down: that takes time.
  static const auto& built_in = *new std::shared_ptr<const State>(std::make_shared<State>());
  m_state = built_in;
}

void Knowledge::extend(std::string_view toml, std::string_view origin) {
  auto state = std::make_shared<State>();
  state->added = m_state->added;
  state->added.push_back(std::make_shared<const AddedTables>(toml, origin));
  m_state = std::move(state);
}

const std::any& Knowledge::decoded(std::string_view kind, std::string_view files,
                                   const std::function<std::any(const Rows<Table>&)>& decode) const {
  return m_state->rows.get(kind, [&] {
    Rows<Table> tables;
    const auto take = [&](const Table& file) {
      for (const Table& row : file.rows(kind)) tables.push_back(&row);
    };
    for (const AddedTables* source : m_state->in_order()) {
      if (source != nullptr) {
        take(source->file);
        continue;
      }
      for (const std::string_view name : split_words(files))
        take(embedded_table(std::string(name) + ".toml"));
    }
    return decode(tables);
  });
}

Rows<LogRule> Knowledge::log_rules() const {
  Rows<LogRule> rules;
  for (const AddedTables* source : m_state->in_order()) {
    for (const LogRule& rule : source != nullptr ? source->log_rules : built_in_log_rules())
      rules.push_back(&rule);
  }
  return rules;
}

Rows<Table> Knowledge::facts(const std::string& name) const {
  Rows<Table> tables;
  for (const AddedTables* source : m_state->in_order())
    tables.push_back(source != nullptr ? &source->file.section(name) : &embedded_table(name + ".toml"));
  return tables;
}

namespace {

// Earlier ones stay, because references into them may be held.
std::deque<Knowledge>& process_knowledge() {
  static auto& all = *new std::deque<Knowledge>(1);
  return all;
}

}  // namespace

const Knowledge& knowledge() { return process_knowledge().back(); }

void use_knowledge(Knowledge extended) { process_knowledge().push_back(std::move(extended)); }

}  // namespace stackmend
