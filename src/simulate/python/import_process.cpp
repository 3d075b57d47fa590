#include "simulate/python/import_process.h"

namespace stackmend::python {
namespace {

// More faults than this in one module add nothing that the user could act on.
constexpr size_t k_most_failures = 128;

// Forty extensions that lack one library fail for one reason.
bool is_same_fault(const ImportFault* left, const ImportFault* right) {
  if (left == right) return true;
  if (left == nullptr || right == nullptr || left->load == nullptr || right->load == nullptr) return false;
  return left->load->kind == right->load->kind && !left->load->name.empty() &&
         left->load->name == right->load->name && left->load->provider.file == right->load->provider.file &&
         left->load->fails_on_call == right->load->fails_on_call;
}

void add(Failures& failures, const Failure& failure) {
  const auto is_same = [&](const Failure& each) {
    return is_same_fault(each.fault, failure.fault) && each.is_raised() == failure.is_raised();
  };
  if (failures.size() < k_most_failures && std::none_of(failures.begin(), failures.end(), is_same))
    failures.push_back(failure);
}

void add(Failures& failures, const Failures& more) {
  for (const Failure& failure : more) add(failures, failure);
}

const Failure* first_to_stop(const Failures& failures) {
  const auto found = std::ranges::find_if(failures, &Failure::stops_import);
  return found == failures.end() ? nullptr : &*found;
}

uint8_t exception_for(const ImportFault& fault) {
  if (fault.kind == ImportFault::Kind::missing_module) return k_module_not_found;
  return fault.is_attribute ? k_attribute_error : k_import_error;
}

// A `try` around these only asks whether something is there, and any answer is healthy.
bool is_mere_absence(const Failure& failure) {
  return failure.fault == nullptr || failure.fault->is_own || failure.fault->is_absent_package();
}

// What `module` asked for is installed, and itself lacks a module. A fallback for another release then fails
// too.
bool is_inside_another_package(const Failure& failure, const Module& module) {
  const ImportFault* fault = failure.fault;
  return fault != nullptr && fault->kind == ImportFault::Kind::missing_module && fault->importer != nullptr &&
         !fault->importer->is_standard() && fault->importer->top_name() != module.top_name();
}

// Null if the step imports none.
const Module* first_module(const LinkedStep& linked) {
  const Module* first = nullptr;
  linked.for_each_module([&](const Module& each) { first = first != nullptr ? first : &each; });
  return first;
}

bool imports_something(const LinkedStep& block) {
  return std::ranges::any_of(block.details().steps, [](const LinkedStep& each) {
    const Module* first = first_module(each);
    const bool is_standard = first != nullptr && (first->is_standard() || first->path.empty());
    return (each.kind == Step::Kind::import && !is_standard) || imports_something(each);
  });
}

}  // namespace

Failures ImportProcess::import(const std::string& name, const Module* importer, uint32_t line) {
  Failures failures;
  run_import(importer, m_user_imports.emplace_back(m_world.graph.link_import(name, importer, line)),
             failures);
  return failures;
}

bool ImportProcess::has_begun(const Module& module) const {
  if (module.kind != Module::Kind::source) return m_others_begun.contains(&module);
  return module.number < m_source_has_begun.size() && m_source_has_begun[module.number];
}

void ImportProcess::begin(const Module& module) {
  if (module.kind != Module::Kind::source) return void(m_others_begun.insert(&module));
  if (module.number >= m_source_has_begun.size()) m_source_has_begun.resize(2 * size_t{module.number} + 1);
  m_source_has_begun[module.number] = true;
}

const Failures& ImportProcess::execute(const Module& module, const Module* importer, uint32_t line) {
  static const Failures none;
  if (has_begun(module)) {
    // A module that is still running answers with no failure, as it does in an import cycle.
    const auto failed = m_failed.find(&module);
    return failed != m_failed.end() ? *failed->second : none;
  }
  begin(module);
  // Python's own recursion limit would have ended the import long before.
  constexpr int k_deepest = 300;
  if (m_depth > k_deepest) return none;
  m_order.push_back(&module);
  Failures failures;
  ++m_depth;
  if (module.kind == Module::Kind::extension) {
    const ImportFault site{.kind = ImportFault::Kind::load,
                           .importer = importer,
                           .line = line,
                           .provider = &module,
                           .name = module.path};
    failures = load(site, module, m_dlopen_mode, k_import_error);
  } else if (module.kind == Module::Kind::source) {
    run(module, m_world.graph.steps_of(module), failures);
  }
  --m_depth;
  if (failures.empty()) return none;
  return *(m_failed[&module] = &m_failed_outcomes.emplace_back(std::move(failures)));
}

bool ImportProcess::is_patched(const ImportFault& fault) const {
  return fault.kind == ImportFault::Kind::missing_name &&
         (includes(m_patched_names, fault.dotted_name()) ||
          includes(m_patched_names, fault.provider->name + ".*"));
}

void ImportProcess::run_import(const Module* importer, const LinkedStep& linked, Failures& failures) {
  linked.for_each_module([&](const Module& each) { add(failures, execute(each, importer, linked.line)); });
  for (const ImportFault& fault : linked.details().faults) {
    if (!is_patched(fault)) add(failures, Failure{&fault, exception_for(fault)});
  }
}

void ImportProcess::run(const Module& module, const std::vector<LinkedStep>& steps, Failures& failures,
                        TryBody* body) {
  for (const LinkedStep& linked : steps) {
    const Step& step = linked.details().step;
    const size_t known_failures = failures.size();
    switch (linked.kind) {
      case Step::Kind::import:
      case Step::Kind::read_attribute:
        run_import(&module, linked, failures);
        break;
      case Step::Kind::maybe_import:
        m_maybe_imports.emplace_back(&module, &step);
        break;
      case Step::Kind::set_attribute:
        m_patched_names.push_back(step.target);
        break;
      case Step::Kind::load_library:
      case Step::Kind::load_own_library:
        run_load(module, step, failures);
        break;
      case Step::Kind::set_dlopen_flags:
        m_dlopen_mode = {.global = (step.flags & k_rtld_global) != 0,
                         .lazy = (step.flags & 3) == k_rtld_lazy};
        break;
      case Step::Kind::add_dll_directory:
        m_native->add_directory(step.target,
                                step.flags != 0 ? SearchStep::path_variable : SearchStep::added_directory);
        break;
      case Step::Kind::raise:
        return add(failures,
                   Failure{linked.details().faults.empty() ? nullptr : linked.details().faults.data(),
                           step.exceptions});
      case Step::Kind::try_block:
        run_try(module, linked, failures);
        break;
      case Step::Kind::handler:
      case Step::Kind::else_block:
        return;
    }
    if (body == nullptr) continue;
    for (auto failure = failures.begin() + static_cast<long>(known_failures); failure != failures.end();
         ++failure) {
      if (!failure->stops_import()) continue;
      // The first touch of a package that fails is a probe for its version. After a touch that worked, a
      // working package is thrown away.
      const ImportFault* fault = failure->fault;
      const bool is_probe =
          is_mere_absence(*failure) || (fault->importer == &module && fault->load == nullptr &&
                                        !includes(body->packages_imported, fault->provider->top_name()));
      if (!is_probe) continue;
      body->was_probe = &*failure == first_to_stop(failures);
      failures.erase(body->was_probe ? failure + 1 : failure, failures.end());
      return;
    }
    if (const Module* first = first_module(linked)) body->packages_imported.push_back(first->name);
  }
}

void ImportProcess::run_try(const Module& module, const LinkedStep& block, Failures& failures) {
  const std::vector<LinkedStep>& steps = block.details().steps;
  Failures in_body;
  TryBody body;
  run(module, steps, in_body, &body);
  // No handler sees these, whichever way the `try` ends.
  for (const Failure& failure : in_body) {
    if (failure.waits_for_call()) add(failures, failure);
  }
  std::erase_if(in_body, std::mem_fn(&Failure::waits_for_call));
  const Failure* first = first_to_stop(in_body);
  const auto clause = std::find_if(steps.begin(), steps.end(), [&](const LinkedStep& each) {
    if (first == nullptr) return each.kind == Step::Kind::else_block;
    return each.kind == Step::Kind::handler && (each.details().step.exceptions & first->exception) != 0;
  });
  if (first == nullptr || clause == steps.end()) {
    add(failures, in_body);
    if (clause != steps.end()) run(module, clause->details().steps, failures);
    return;
  }

  Failures in_handler;
  run(module, clause->details().steps, in_handler);
  if (const Failure* second = first_to_stop(in_handler)) {
    // Where the fallback fails too, the first choice is the one to report, unless it was merely absent.
    if (second->fault != nullptr && is_mere_absence(*first) && !is_inside_another_package(*first, module))
      return add(failures, in_handler);
    const uint8_t raised = second->exception != 0 ? second->exception : first->exception;
    for (Failure failure : in_body) {
      failure.exception = raised;
      add(failures, failure);
    }
    return;
  }
  const bool probes_attribute = clause->details().step.exceptions == k_attribute_error;
  for (Failure failure : body.was_probe || probes_attribute ? Failures() : in_body) {
    if (failure.is_raised()) {
      if (is_mere_absence(failure)) break;
      failure.swallowed_in = &module;
      failure.swallow_line = clause->line;
      failure.has_fallback = imports_something(*clause);
    }
    add(failures, failure);
  }
  add(failures, in_handler);
}

}  // namespace stackmend::python
