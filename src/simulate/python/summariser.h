#pragma once

#include <tsl/robin_set.h>

#include <functional>
#include <unordered_map>
#include <unordered_set>

#include "simulate/python/evaluator.h"
#include "simulate/python/module_summary.h"

namespace stackmend::python {

// Walks a module's body in the order in which it runs, and writes down its steps. Guards on the platform
// and the Python version are decided; under any other condition nothing is reported, and imports are
// only noted. Functions are entered only in a file that loads libraries, to learn which.
//
// planner_statements.cpp has the control flow, planner_calls.cpp the calls, planner_definitions.cpp the
// functions and classes, planner_getattr.cpp the module's __getattr__, and planner_windows.cpp the search for
// DLLs.
class Summariser : public Evaluator {
 public:
  Summariser(const SyntaxTree& tree, const Effects& effects, const SourceModule& module,
             const Runtime& runtime);

  ModuleSummary summary();

 private:
  // How control leaves a block.
  enum class Flow { onward, may_leave, leaves };

  void on_attribute(std::string_view dotted_name, uint32_t line) override;
  std::optional<Value> on_call(const Node& call, const Value& callee,
                               const CallArguments& arguments) override;
  Value on_table(const Node& table) override;

  Step& emit(Step::Kind kind, uint32_t line, std::string_view target = "");
  // Collects the steps of `walk` apart from the others.
  std::vector<Step> capture(const std::function<void()>& walk);
  bool is_checked() const { return m_certain && m_call_depth == 0; }

  Flow block(const Node& node);
  Flow maybe_block(const Node& node);
  Flow statement(const Node& node);
  void import(const Node& node);
  void from_import(const Node& node);
  void forget_overridable_names();
  void assign(const Node& target, const Value& value, uint32_t line);
  void definition(const Node& node);
  void decorator(const Node& unparsed);
  void function_definition(const Node& node);
  void evaluate_signature(const Node& signature);
  void class_body(const Node& body);
  bool may_read_foreign_attribute(std::string_view code) const;
  // The parsed form of a signature, or of code as a block.
  const Node& parsed(const Node& part);
  Flow if_statement(const Node& node);
  Flow for_loop(const Node& node);
  Flow try_statement(const Node& node);
  void forget_rebound_names(size_t first_assignment);
  Flow with_statement(const Node& node);
  Flow keyword_statement(const Node& node);
  Flow raise(uint32_t line, uint8_t exceptions);

  void load_library(const Node& call, const CallArguments& arguments);
  void set_dlopen_flags(const Node& call, const CallArguments& arguments);
  Value enter_function(const Node& function, const CallArguments& arguments);

  bool on_windows_call(const Node& call, const Value& callee, const CallArguments& arguments);
  bool add_dll_directory(const Value& directory, uint32_t line, long long flags);
  void note_path_edit(const Node& assignment);
  bool follows_windows_loads() const {
    return m_runtime.interpreter.os == Os::windows && !m_effects.load_calls.empty();
  }

  void read_getattr();
  bool read_getattr_block(const Node& block, std::string_view parameter, const Node& hook_body);
  std::optional<Strings> names_tested(const Node& test, std::string_view parameter);

  const SyntaxTree& m_tree;
  const Effects& m_effects;
  const SourceModule& m_module;
  ModuleSummary m_summary;
  std::vector<Step>* m_steps = &m_summary.steps;
  bool m_evaluates_annotations;
  bool m_has_getattr = false;
  tsl::robin_set<std::string_view> m_attributes_read;
  std::unordered_set<std::string_view> m_renamed_imports;
  std::unordered_set<const char*> m_understood_loads;
  std::unordered_map<const char*, SyntaxTree> m_parsed;  // by where the source starts
  size_t m_calls_made = 0;
  int m_call_depth = 0;
  int m_try_depth = 0;
  Value m_returned;
};

// Adds the calls and the edits of PATH that only on Windows decide what gets loaded.
void note_windows_loads(std::string_view source, const Runtime& runtime, Effects& effects);

// The exceptions that `except TYPES` catches, or that `raise TYPE(...)` raises.
uint8_t exceptions_named(const Node& types);

}  // namespace stackmend::python
