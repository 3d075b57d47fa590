#pragma once

#include <set>
#include <unordered_map>

#include "knowledge/call_facts.h"
#include "simulate/python/value_store.h"
#include "simulate/trace/objects.h"

namespace re2 {
class RE2;
}

// The abstract interpreter behind trace.h. No other layer includes it.
//
// The project's code is run in order. A package's module is run in its turn if it may meet another package
// ("eager"); any other is run when one of its names is needed, with its calls put off until their results
// are. Whatever is handed to code that is not followed "escapes", and what was known of its contents is
// forgotten.
namespace stackmend::trace {

// How control leaves a statement, other than by an exception.
struct Flow {
  bool goes_on = true;
  bool may_return = false;
  bool may_break = false;
  bool may_continue = false;
  bool is_guarded = false;  // a test of versions or features decides whether it leaves

  bool may_leave() const { return may_return || may_break || may_continue; }
  void add_exits(const Flow& other);
};

struct Thrown {
  Strings types;  // the names of its class and that one's bases; empty if unknown
  std::optional<Encounter> encounter;
  bool is_trusted = false;        // its handler surely runs
  std::optional<size_t> catcher;  // a region
  const Node* handler = nullptr;
};

struct Frame {
  Scope* scope = nullptr;
  Frame* caller = nullptr;
  Function* function = nullptr;
  uint32_t line = 0;
  Value self = k_absent;
  Value result = k_absent;
  const Thrown* handling = nullptr;
  const Package* decided_by = nullptr;  // its version has chosen the branch at hand

  ModuleObject& module() const { return *scope->module; }
};

// A branch, or the body of a `try` or a `with`.
struct Region {
  enum class Catches { nothing, import_errors, more };

  bool is_doubtful = false;
  bool is_muted = false;  // nothing in it is reported
  uint32_t start = 0;
  size_t trail_size = 0;
  const Node* statement = nullptr;  // that has its handlers
  Frame* frame = nullptr;
  Catches survives = Catches::nothing;  // what its handlers let the program get over
};

struct Change {
  Slots* slots = nullptr;
  std::string_view name;
  Value value;
};

// What a branch has done, once that is taken back.
struct Outcome {
  Flow flow;
  std::vector<Change> changes;
  bool is_fatal = false;  // the program ends there
};

// One module's run, or one deferred value's. It sees no `try` and no doubt of whatever caused it.
struct Run {
  Frame* frame = nullptr;
  std::vector<Region> regions;
  std::vector<Change> trail;  // the values that were overwritten
  std::optional<Thrown> thrown;
  std::vector<Encounter>* encounters = nullptr;  // null where nothing is reported
  Batch* batch = nullptr;
  size_t deadline = 0;  // the step after which no function of a package is entered
  size_t doubtful_steps_left = 0;
  int doubtful_calls = 0;
  int package_calls = 0;  // from the project into a package
  int statement_depth = 0;
  bool has_raised = false;  // surely, and nothing has caught it
  bool is_covered = false;  // the import at hand is in the module's summary, and so the process has made it
  const Frame* guessing = nullptr;  // its call at hand may be to something else
  bool is_importing = false;        // a name is asked for by `from ... import`
  size_t unrolled = 1;
};

struct Code {
  const Node* body = nullptr;
  bool is_generator = false;
  std::optional<std::vector<std::string_view>> names;  // that it mentions
  bool may_exit = false;                               // with success; known once the names are
  bool is_escaping = false;
  int active = 0;
  int sure_entries = 0;
  int doubtful_entries = 0;
};

struct Items {
  Values sure;
  bool may_have_more = false;
  Value sample;
};

struct Mismatch {
  std::string unexpected;  // a keyword
  std::string omitted;     // a required parameter
  size_t surplus = 0;      // positional arguments
  bool is_sure = true;
};

bool is_exit(const Node& call);
bool is_failing_exit(const Node& call);

class Tracer {
 public:
  Tracer(const python::World& world, const Program& program, python::ImportProcess& sure,
         python::ImportProcess& possible);

  Trace run();

 private:
  using Body = std::function<Flow()>;

  template <typename Derived>
  Derived& make() {
    return static_cast<Derived&>(*m_objects.emplace_back(std::make_unique<Derived>()));
  }
  Frame& frame() const { return *m_run.frame; }
  ModuleObject& here() const { return frame().module(); }

  // tracer.cpp: entry points, and what is reported.
  void run_entry_point(const EntryPoint& entry);
  void run_unreached_functions();
  void keep(const std::vector<Encounter>& encounters, const EntryPoint* entry);
  python::Way way() const;
  Fault& new_fault(Fault::Kind kind, std::string name, const Package* provider);
  void fail(const Fault& fault, std::string_view exception, bool is_sure = true);
  void record(Encounter encounter);
  void note_use(ApiNeed need, bool is_import = false);
  bool may_be_assigned(std::string_view name, const Class* holder);
  bool may_get_members(const Class& type);
  std::string_view keep_text(std::string text);

  // tracer_flow.cpp: branches, exceptions and escapes.
  bool is_sure() const;
  bool is_muted() const;
  bool is_reporting() const { return m_run.encounters != nullptr && !is_muted(); }
  // What is made outside any branch is older than all of them.
  uint32_t birth() const { return m_run.regions.empty() ? 0 : m_clock; }
  bool is_older_than_doubt(uint32_t born) const;
  void open_region(Region region);
  Outcome close_branch(Flow flow);
  Outcome branch(const Body& body, bool is_muted = false);
  Flow merge(const std::vector<Outcome>& outcomes);
  Flow maybe(const Body& body, bool is_muted = false);
  void perhaps(const std::function<void()>& action, bool is_muted = false);
  void set(Slots& slots, std::string_view name, const Value& value);
  void may_raise(bool is_like_import = false);
  // An unknown value, from an operation that may raise; or from one that is handed this object.
  Value undecided(bool is_like_import = false);
  Value handed_over(const Value& object);
  void throw_exception(Thrown thrown);
  std::optional<bool> catches(const Node& types, const Thrown& thrown);
  bool find_catcher(Thrown& thrown);
  Strings exception_names(const Value& type);
  Value isolated(Scope& scope, std::vector<Encounter>* encounters, const std::function<Value()>& body);
  void renew_budget(size_t steps);
  void escape(const Value& value, int depth = 0);
  void escape(const Arguments& arguments);
  void escape_function(Function& function, int depth);
  const std::vector<std::string_view>& names_in(Code& code);
  void forget_constants(Slots& slots, int depth);

  // tracer_statements.cpp
  Flow block(const Node& node);
  Flow statement(const Node& node);
  bool defers() const;
  Value value_to_assign(const Node& node);
  void assign(const Node& target, const Value& value);
  Scope& home_of(std::string_view name) const;
  void bind(std::string_view name, const Value& value);
  void unpack(const Node& target, const Value& value);
  void augmented(const Node& node);
  void declare(const Node& node);
  void forget_assigned(const Node& node);
  Flow if_statement(const Node& node);
  Flow for_loop(const Node& node);
  Flow while_loop(const Node& node);
  Flow after_loop(Flow flow, const Node* otherwise);
  Flow iterate(const Value& iterable, const Node* loop, const std::function<Flow(const Value&)>& body);
  Flow any_rounds(const Node* loop, const Body& body);
  Flow keyword_statement(const Node& node);
  void remove(const Node& target);

  // tracer_exceptions.cpp
  Flow try_statement(const Node& node);
  Flow try_and_handlers(const Node& node);
  Flow run_handler(const Node& handler, const Thrown* thrown);
  Flow with_statement(const Node& node);
  bool may_swallow(const Node& manager, const Value& value);
  void raise_statement(const Node& node);
  void assertion(const Node& node);
  void raise(Strings types, std::string_view message);
  const Fault* refusal(const Strings& types, std::string_view message);
  void exit_program(const Value& status);

  // tracer_expressions.cpp
  Value evaluate(const Node& node);
  Value evaluate_node(const Node& node);
  Value forced(const Node& node) { return force(evaluate(node)); }
  Value force(Value value);
  Value defer(Scope& scope, std::function<Value()> compute);
  Scope& snapshot(const Node& expression);
  Scope& new_scope(Scope& parent);
  Value look_up(std::string_view name);
  const Node& parsed(const Node& part);
  Value string(const Node& node);
  Value formatted(const Node& literal, bool is_raw);
  Value sequence(const Node& node);
  Value dictionary(const Node& node);
  Value comprehension(const Node& node);
  Flow comprehension_clause(const Node& whole, const Node* clause, Value& result);
  Value logical(const Node* operand, bool deciding);
  Value conditional(const Node& node);
  Value chain(const Node& node);
  Value unary(const Node& node);
  Value subscript(const Node& node);
  static bool is_guard(const Node& test, const Value& value);

  // tracer_operators.cpp
  std::optional<bool> truth(const Value& value);
  Value operate(std::string_view operation, const Value& left, const Value& right);
  std::optional<bool> compare(std::string_view relation, const Value& left, const Value& right,
                              int depth = 0);
  std::optional<int> order(const Value& left, const Value& right, int depth);
  std::optional<bool> has_item(const Value& container, const Value& item);
  Value arithmetic(std::string_view operation, const Value& left, const Value& right);
  Value item(const Value& container, const Value& key);
  Value slice(const Value& container, const Value& lower, const Value& upper);
  void set_item(const Value& container, const Value& key, const Value& value);
  Items items_of(const Value& iterable);
  Value new_list(Values items, List::Type type = List::Type::list, bool is_open = false);
  Value new_list(const Items& items, List::Type type);
  Dictionary& new_dictionary();
  void append(List& list, const Value& item);
  void update(Dictionary& target, const Value& source);
  void update_from_pairs(Dictionary& target, const List& pairs);

  // tracer_methods.cpp: of strings, containers, versions and patterns.
  Value native_method(const Value& self, std::string_view name, const Arguments& arguments);
  Value string_method(const Value& self, std::string_view name, const Arguments& arguments);
  Value split_string(std::string_view text, std::string_view name, const Arguments& arguments);
  Value interpolate(std::string_view pattern, std::string_view field, const Values& values);
  Value list_method(const Value& self, std::string_view name, const Arguments& arguments);
  Value dictionary_method(const Value& self, std::string_view name, const Arguments& arguments);
  Value version_attribute(const Value& version, std::string_view name);
  Value match_pattern(std::string_view pattern, std::string_view how, const Value& subject);
  Value match_method(const Value& self, std::string_view name, const Arguments& arguments);
  static std::optional<std::string> text_of(const Value& value);

  // tracer_calls.cpp
  Value call_expression(const Node& node);
  Arguments arguments_of(const Node* first);
  Value call(Value callee, Arguments arguments);
  Value call_value(const Value& callee, Arguments arguments);
  Value unknown_call(const Arguments& arguments, bool is_like_import = false);
  Value lost_call(const Arguments& arguments);
  Value call_function(Function& function, Arguments arguments, bool is_awaited = false);
  Value call_wrapper(Function& wrapper, Arguments arguments);
  const std::vector<Parameter>& parameters_of(Function& function);
  std::optional<Mismatch> bind_arguments(const std::vector<Parameter>& parameters, const Arguments& arguments,
                                         Scope& scope);
  std::string public_name(const std::string& name, const ModuleObject& home);
  void refuse_call(const std::string& name, const ModuleObject& home, const Arguments& arguments,
                   bool has_self, const Mismatch& mismatch, const Function* callee);
  Code& code_of(const Function& function);
  static void describe_mismatch(const Mismatch& mismatch, size_t positional_count, Fault& fault);
  bool may_enter(const Function& function);
  Value enter(Function& function, Scope& scope, const Value& self);
  Value await(const Value& value);
  Value define_function(const Node& node);
  Value decorate(const Node& decorators, Value function);
  Value bound(Kind kind, const Value& callee, Values first = {}, std::string_view text = {});

  // tracer_classes.cpp
  Value define_class(const Node& node);
  void complete(Class& type);
  void add_bases(Class& type);
  void add_class_decorator(Class& type, const Node& decorator);
  Class& external_class(std::string_view name);
  Value new_instance(Class& type);
  Value instantiate(Class& type, const Arguments& arguments);
  Value class_member(Class& type, std::string_view name, const Class* after = nullptr);
  Value attribute(const Value& object, std::string_view name);
  // Absent where it is surely missing, and then `fault` may say why that is drift.
  Value find_attribute(const Value& object, std::string_view name, const Fault** fault);
  Value instance_attribute(const Value& self, std::string_view name, const Fault** fault);
  Value native_attribute(const Value& object, std::string_view name);
  Value super_attribute(const Bound& proxy, std::string_view name, const Fault** fault);
  Value bind_member(const Value& member, const Value& self, Class& type);
  Value missing_member(const Value& object, Class& type, std::string_view name, const Fault** fault);
  void set_attribute(const Value& object, std::string_view name, const Value& value);

  // tracer_dataclasses.cpp
  bool read_dataclass_decorator(Class& type, const Value& callee, const Arguments& options);
  void initialise_dataclass(const Value& self, Class& type, const Arguments& arguments);
  std::vector<Parameter> fields_of(Class& type);
  void check_field_defaults(Class& type);

  // tracer_types.cpp: what is known of a value's class, and not of the value.
  Value named_class(std::string_view name);
  bool is_compiled_class(const Value& type);
  Value listed_result(std::string_view function);
  Value declared_instance(Class& type);
  Value annotated_result(Function& function, const Value& self);
  Value annotated_class(const Node& annotation, const Value& self, int depth);
  std::optional<bool> is_instance(const Value& value, const Value& type);
  std::optional<bool> is_of_class(const Value& value, Class& wanted);
  std::optional<bool> is_of_builtin(const Value& value, std::string_view name);

  // tracer_natives.cpp: built-ins and the standard library.
  std::optional<Value> call_known(std::string_view name, const Arguments& arguments);
  std::optional<Value> call_builtin(std::string_view name, const Arguments& arguments);
  std::optional<Value> call_converter(std::string_view name, const Arguments& arguments);
  std::optional<Value> call_iterator(std::string_view name, const Arguments& arguments);
  std::optional<Value> call_reflection(std::string_view name, const Arguments& arguments);
  std::optional<Value> call_import_system(std::string_view name, const Arguments& arguments);
  std::optional<Value> call_standard(std::string_view name, const Arguments& arguments);
  Value environment_variable(const Arguments& arguments);
  Value call_external(std::string_view name, const Arguments& arguments);
  void refuse_by_table(const std::string& name, const RefusedCalls& row);
  Value probe_attribute(const Value& object, std::string_view name, const Value* fallback);
  Value range(const Arguments& arguments);
  Value copy_of(const Value& original);
  void note_command(const Arguments& arguments);
  Value external_attribute(const Value& object, std::string_view name, const Fault** fault);
  const Fault* lacking_in_history(const std::string& name);
  Value import_value(const python::Value& value);
  python::Value export_value(const Value& value);

  // tracer_imports.cpp
  void import_statement(const Node& node);
  void from_import(const Node& node);
  void import_star(ModuleObject& origin);
  // Null if the import fails.
  ModuleObject* import_module(const std::string& name, bool is_optional = false);
  std::string implicit_name(const std::string& name);
  Value import_name(ModuleObject& origin, std::string_view name);
  ModuleObject* import_from_project(const std::string& name);
  bool import_installed(const std::string& name, const ModuleObject* module, bool is_optional);
  bool judge_failures(const python::Failures& failures, const std::string& imported,
                      const python::ImportProcess& process, bool is_optional);
  void import_local(ModuleObject& module);
  void import_in_turn(ModuleObject& module);
  void pass_on(const ModuleObject& module);
  bool is_worth_running(const ModuleObject& module);
  bool is_settled(const Package* package);
  void run_module(ModuleObject& module, bool is_eager);
  bool read_source(ModuleObject& module);
  bool check_syntax(ModuleObject& module);

  // tracer_modules.cpp
  ModuleObject* find_module(const std::string& name);
  ModuleObject* find_top_level(const std::string& name);
  ModuleObject* find_local(const std::string& directory, const std::string& name, bool takes_namespace);
  ModuleObject* find_anywhere_in_project(const std::string& name);
  ModuleObject& local_module(const std::string& name, const std::string& path, const Strings& directories);
  ModuleObject& installed_module(const python::Module& module);
  ModuleObject& external_module(const std::string& name);
  bool is_in_project(const std::string& path) const;
  bool may_be_installed_later(const std::string& name) const;
  void add_search_path(const Value& directory, bool is_first);
  Value module_attribute(ModuleObject& module, std::string_view name, const Fault** fault);
  bool is_refused_by_hook(ModuleObject& module, std::string_view name);
  Value local_attribute(ModuleObject& module, std::string_view name, const Fault** fault);
  const Fault& missing_name(const python::Module& provider, std::string_view name, bool is_proven);
  Value resolve(const Value& reference);
  Value find_in_stars(const std::vector<ModuleObject*>& stars, std::string_view name, int depth);
  bool is_surely_unbound(std::string_view name);
  const Fault* lacking_in_stars(std::string_view name);
  const Fault* lacking_since_python_2(std::string_view name);
  Value listed_name(ModuleObject& module, std::string_view name);
  Value find_listed(ModuleObject& module, std::string_view name);
  void read_listing(ModuleObject& module);
  bool is_lazy(const ModuleObject& module) const;

  const python::World& m_world;
  const Program& m_program;
  python::ImportProcess& m_sure_process;
  python::ImportProcess& m_possible_process;
  const python::Runtime m_runtime;
  const CallFacts& m_facts = call_facts();
  python::ValueStore m_store;
  Trace m_trace;

  std::vector<std::unique_ptr<Object>> m_objects;
  std::deque<std::string> m_texts;
  size_t m_text_bytes = 0;
  std::unordered_map<const char*, python::SyntaxTree> m_parsed;  // by where the source starts
  std::unordered_map<const Node*, Code> m_code;
  std::unordered_map<std::string_view, std::shared_ptr<const re2::RE2>> m_patterns;
  std::unordered_map<const python::Module*, ModuleObject*> m_installed;
  std::unordered_map<std::string, ModuleObject*> m_local;     // by path
  std::unordered_map<std::string, ModuleObject*> m_external;  // by name
  std::unordered_map<std::string, Value> m_registered;        // what the project put into sys.modules
  std::unordered_map<std::string_view, Class*> m_external_classes;
  std::unordered_map<const Package*, bool> m_settled;
  std::unordered_map<std::string, bool> m_assigned;
  std::unordered_map<std::string, bool> m_supplied;
  std::unordered_map<std::string, const Fault*> m_refused;
  std::unordered_set<std::string> m_names;
  std::unordered_map<std::string, size_t> m_uses;
  std::optional<std::multimap<std::string, std::string>> m_project_modules;  // name, then directory
  std::set<std::string, std::less<>> m_patched;                              // dotted names, and variables
  std::vector<ModuleObject*> m_modules_read;
  std::unordered_map<std::string, std::string_view> m_local_sources;  // by path
  std::vector<Function*> m_local_functions;

  const Batch m_shared{true};
  Run m_run;
  uint32_t m_clock = 1;
  size_t m_steps = 0;
  size_t m_package_steps = 0;
  int m_depth = 0;

  // Of the entry point at hand.
  std::unordered_map<std::string, ModuleObject*> m_top_level;
  Strings m_first_paths;
  Strings m_last_paths;
  const Notebook* m_notebook = nullptr;
  bool m_is_main = false;
  bool m_has_unknown_path = false;
  bool m_installs_packages = false;
  bool m_may_have_ended = false;
  bool m_has_ended = false;
};

}  // namespace stackmend::trace
