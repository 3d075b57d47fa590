#pragma once

#include <tsl/robin_map.h>

#include "simulate/python/builtins.h"
#include "simulate/python/value_store.h"

namespace stackmend::python {

struct CallArguments {
  std::pmr::vector<Value> positional;
  std::pmr::vector<std::pair<std::string_view, Value>> keywords;
  bool has_unpacking = false;

  const Value* find(size_t position, std::string_view keyword) const;
};

// Works out the expressions of one file as far as constants allow, and tells a subclass what they do.
class Evaluator {
 public:
  Evaluator(const Evaluator&) = delete;
  Evaluator& operator=(const Evaluator&) = delete;

 protected:
  using Variables = tsl::robin_map<std::string_view, Value>;

  // Code that may or may not run. On leaving it, whatever it assigned is no longer known.
  class Uncertain {
   public:
    explicit Uncertain(Evaluator& evaluator);
    Uncertain(const Uncertain&) = delete;
    Uncertain& operator=(const Uncertain&) = delete;
    ~Uncertain();

   private:
    Evaluator& m_evaluator;
    bool m_was_certain;
    size_t m_first_assignment;
  };

  Evaluator(const Runtime& runtime, const SyntaxTree& tree)
      : m_runtime(runtime), m_global_names(tree.global_names) {}
  virtual ~Evaluator() = default;

  // `module.name.more` is read.
  virtual void on_attribute(std::string_view dotted_name, uint32_t line) = 0;
  // The call's value, if the subclass knows the callee.
  virtual std::optional<Value> on_call(const Node& call, const Value& callee,
                                       const CallArguments& arguments) = 0;

  // The value of a table that was not parsed.
  virtual Value on_table(const Node& table) = 0;

  Value evaluate(const Node& node);
  // The dotted name or value of an expression, without reporting it as read.
  Value resolve(const Node& node);
  // Null for a name that this file has not bound.
  const Value* find_variable(std::string_view name) const;
  Value lookup(std::string_view name) const;
  void set(std::string_view name, const Value& value);
  // Binds the names of a target such as `a` or `(a, b)`.
  void unpack(const Node& target, const Value& value);
  // Counts down the work that one file may cause.
  bool has_budget();

  const Runtime& m_runtime;
  const std::vector<std::string_view>& m_global_names;
  Variables m_globals;
  Variables* m_locals = nullptr;  // of the class, function or comprehension that is being evaluated
  bool m_certain = true;          // the code at hand runs on every import that gets this far
  // Every name assigned so far in the current scope, and whether it had been bound before.
  std::vector<std::pair<std::string_view, bool>> m_assigned;

 private:
  Value evaluate_node(const Node& node);
  Value string(const Node& node);
  Value formatted(std::string_view contents);
  Value call(const Node& node);
  Value subscript(const Node& node);
  Value container(const Node& node);
  Value comprehension(const Node& node);
  Value logical(const Node& node);
  Value conditional(const Node& node);
  Value unary(const Node& node);

  ValueStore m_store;
  std::vector<Value> m_items;  // of the containers that are being evaluated, innermost last
  int m_depth = 0;
  long m_budget = 5'000'000;
};

}  // namespace stackmend::python
