#include <utility>

#include "simulate/trace/tracer.h"

namespace stackmend::trace {
namespace {

constexpr int k_deepest_statement = 900;

bool ends_in_raise(const Node* block) {
  return block != nullptr && block->last != nullptr && block->last->kind == NodeKind::keyword_statement &&
         block->last->text == "raise";
}

bool is_simple(const Node& value) {
  return value.kind == NodeKind::name || value.kind == NodeKind::number || value.kind == NodeKind::lambda;
}

}  // namespace

Flow Tracer::block(const Node& node) {
  constexpr size_t k_steps_at_import = 6000;
  const bool is_package_body = frame().caller == nullptr && !here().is_local;
  Flow total;
  std::optional<size_t> rest;  // the region of what follows a statement that may have left
  for (const Node& each : node) {
    if (is_package_body && &node == here().tree.root) renew_budget(k_steps_at_import);
    const Flow flow = statement(each);
    total.add_exits(flow);
    // Where nothing catches it, the program fails anyway, or the trace is wrong and had better go on.
    if (m_run.thrown && !m_run.thrown->catcher && frame().caller == nullptr && is_sure()) {
      m_run.thrown.reset();
      m_run.has_raised = true;
      continue;
    }
    if (m_run.thrown || !flow.goes_on || (m_has_ended && here().is_local)) {
      total.goes_on = false;
      break;
    }
    if (!flow.may_leave() || each.next == nullptr) continue;
    if (!rest) {
      rest = m_run.regions.size();
      open_region({.is_doubtful = true});
    }
    m_run.regions[*rest].is_muted |= flow.is_guarded;
  }
  if (!rest) return total;
  Flow earlier = total;
  earlier.goes_on = false;
  return merge({Outcome{earlier}, close_branch(total)});
}

Flow Tracer::statement(const Node& node) {
  if (m_depth > k_deepest_statement) return {};
  ++m_steps;
  ++m_depth;
  ++m_run.statement_depth;
  frame().line = node.line;
  Flow flow;
  switch (node.kind) {
    case NodeKind::import:
    case NodeKind::from_import:
      m_run.is_covered = !here().is_local && frame().function == nullptr && m_run.statement_depth == 1;
      node.kind == NodeKind::import ? import_statement(node) : from_import(node);
      m_run.is_covered = false;
      break;
    case NodeKind::assignment: {
      const Value value = value_to_assign(*node.last);
      for (const Node* target = node.first; target != node.last; target = target->next)
        assign(*target, value);
      break;
    }
    case NodeKind::annotated:
      if (Class* type = frame().scope->class_;
          type != nullptr &&
          !contains(node.child(1)->first != nullptr ? node.child(1)->first->text : node.child(1)->text,
                    "ClassVar"))
        type->annotated.push_back(node.first->text);
      if (node.child(2) != nullptr) assign(*node.first, value_to_assign(*node.last));
      break;
    case NodeKind::augmented:
      augmented(node);
      break;
    case NodeKind::declaration:
      declare(node);
      break;
    case NodeKind::function:
      bind(node.text, define_function(node));
      break;
    case NodeKind::class_def:
      bind(node.text, define_class(node));
      break;
    case NodeKind::if_statement:
      flow = if_statement(node);
      break;
    case NodeKind::for_loop:
      flow = for_loop(node);
      break;
    case NodeKind::maybe:
      flow = while_loop(node);
      break;
    case NodeKind::try_statement:
      flow = try_statement(node);
      break;
    case NodeKind::with_statement:
      flow = with_statement(node);
      break;
    case NodeKind::keyword_statement:
      flow = keyword_statement(node);
      break;
    case NodeKind::string:
      break;
    default:
      if (!defers()) evaluate(node);
  }
  --m_run.statement_depth;
  --m_depth;
  return flow;
}

// In the body of a package's module that runs out of its turn, or of a package's class.
bool Tracer::defers() const {
  return frame().function == nullptr && !here().is_local &&
         (!here().is_eager || frame().scope->class_ != nullptr);
}

Value Tracer::value_to_assign(const Node& node) {
  const bool is_plain_string = node.kind == NodeKind::string && !is_letter(node.text[0]);
  if (is_simple(node) || is_plain_string || !defers()) return evaluate(node);
  return defer(snapshot(node), [this, &node] { return evaluate(node); });
}

Scope& Tracer::home_of(std::string_view name) const {
  for (const auto& [declared, home] : frame().scope->declared) {
    if (declared == name) return *home;
  }
  return *frame().scope;
}

void Tracer::bind(std::string_view name, const Value& value) {
  if (!m_run.thrown) set(home_of(name).names, name, value);
}

void Tracer::assign(const Node& target, const Value& value) {
  if (m_run.thrown) return;
  if (target.kind == NodeKind::name) return bind(target.text, value);
  if (target.kind == NodeKind::attribute) {
    if (!defers() || target.text != "__doc__") set_attribute(forced(*target.first), target.text, value);
  } else if (target.kind == NodeKind::subscript) {
    const Value container = forced(*target.first);
    set_item(container, target.child(2) == nullptr ? forced(*target.last) : Value(), value);
  } else if (target.kind == NodeKind::sequence) {
    unpack(target, defers() ? Value() : force(value));
  } else if (target.kind == NodeKind::unary) {
    assign(*target.first, {});
  }
}

void Tracer::unpack(const Node& target, const Value& value) {
  const Items items = items_of(value);
  const bool is_exact = !items.may_have_more;
  const auto count = static_cast<size_t>(std::distance(target.begin(), target.end()));
  const bool has_star =
      std::ranges::any_of(target, [](const Node& each) { return each.kind == NodeKind::unary; });
  if (!is_exact || (!has_star && items.sure.size() != count)) may_raise();
  bool is_aligned = has_star || !is_exact || items.sure.size() == count;
  size_t position = 0;
  for (const Node& element : target) {
    is_aligned &= element.kind != NodeKind::unary && position < items.sure.size();
    assign(element, (is_aligned ? items.sure[position++] : Value()).derived_from(value));
  }
}

void Tracer::augmented(const Node& node) {
  if (defers()) return node.first->kind == NodeKind::name ? bind(node.first->text, {}) : void();
  const Value old = forced(*node.first);
  const Value operand = forced(*node.last);
  if (old.kind == Kind::list && old.as<List>().type != List::Type::tuple) {
    list_method(old, node.text == "+" ? "extend" : "", {{operand}});
    return;
  }
  if (old.kind == Kind::external && old.text == "sys.path") m_has_unknown_path = true;
  escape(old);
  assign(*node.first, old.kind == Kind::external_instance ? old.doubted() : operate(node.text, old, operand));
}

void Tracer::declare(const Node& node) {
  Scope& own = *frame().scope;
  for (const Node& name : node) {
    Scope* home = node.text == "global" ? &here().globals : own.parent;
    while (home != nullptr && home->parent != nullptr && home->names.find(name.text) == nullptr)
      home = home->parent;
    if (home != nullptr) own.declared.emplace_back(name.text, home);
  }
}

// A later round of a loop sees what an earlier one has assigned.
void Tracer::forget_assigned(const Node& node) {
  const auto forget = [&](const Node& target, const auto& again) -> void {
    if (target.kind == NodeKind::name) {
      const Value* value = home_of(target.text).names.find(target.text);
      if (value != nullptr || defers()) bind(target.text, value != nullptr ? value->doubted() : Value());
    } else if (target.kind == NodeKind::sequence || target.kind == NodeKind::unary) {
      for (const Node& element : target) again(element, again);
    }
  };
  if (node.kind == NodeKind::assignment) {
    for (const Node* target = node.first; target != node.last; target = target->next) forget(*target, forget);
  } else if (node.kind == NodeKind::augmented || node.kind == NodeKind::annotated) {
    forget(*node.first, forget);
  } else if (node.kind >= NodeKind::block && node.kind != NodeKind::function &&
             node.kind != NodeKind::class_def) {
    for (const Node& child : node) forget_assigned(child);
  }
}

Flow Tracer::if_statement(const Node& node) {
  const Node* first = node.child(1);
  const Node* second = node.child(2);
  const Value test = forced(*node.first);
  if (m_run.thrown) return {};
  const auto run = [&](const Node* arm) { return arm != nullptr ? block(*arm) : Flow(); };
  if (const std::optional<bool> holds = truth(test)) {
    const Package* outer = frame().decided_by;
    if (test.about != nullptr) frame().decided_by = test.about;
    const Flow flow = run(*holds ? first : second);
    frame().decided_by = outer;
    return flow;
  }
  const bool is_muted = is_guard(*node.first, test);
  if (ends_in_raise(second)) std::swap(first, second);
  const Outcome taken = branch([&] { return run(first); }, is_muted);
  // If the other way ends the program, this one is as good as sure.
  if (taken.is_fatal) return run(second);
  Flow flow = merge({taken, branch([&] { return run(second); }, is_muted)});
  flow.is_guarded |= is_muted;
  return flow;
}

Flow Tracer::any_rounds(const Node* loop, const Body& body) {
  if (loop != nullptr) forget_assigned(*loop);
  constexpr size_t k_most_repeats = 8;
  const bool repeats = loop != nullptr && (is_sure() || (here().is_local && m_run.unrolled < k_most_repeats));
  const size_t outer = std::exchange(m_run.unrolled, m_run.unrolled * (repeats ? 2 : 1));
  Flow flow = maybe(body);
  // What the first round has changed may open other branches, whose assignments count afterwards.
  if (repeats) flow.add_exits(maybe(body));
  m_run.unrolled = outer;
  return flow;
}

Flow Tracer::iterate(const Value& iterable, const Node* loop, const std::function<Flow(const Value&)>& body) {
  constexpr size_t k_most_rounds = 64;
  constexpr size_t k_most_doubtful_rounds = 6;
  const Items items = items_of(iterable);
  const size_t room = std::max<size_t>(
      1, (is_sure() || loop == nullptr ? k_most_rounds : k_most_doubtful_rounds) / m_run.unrolled);
  const size_t rounds = items.sure.size() <= room ? items.sure.size() : 1;
  const size_t outer = std::exchange(m_run.unrolled, m_run.unrolled * std::max<size_t>(1, rounds));
  Flow total;
  size_t done = 0;
  bool has_left = false;
  for (; done < rounds && !has_left && !total.may_return && !total.may_break && !m_run.thrown; ++done) {
    const Flow flow = body(items.sure[done].derived_from(iterable));
    total.add_exits(flow);
    has_left = !flow.goes_on && !flow.may_continue;
  }
  m_run.unrolled = outer;
  total.goes_on = !has_left;
  if (!has_left && !m_run.thrown && (done < items.sure.size() || items.may_have_more)) {
    const Value item = done < items.sure.size() ? items.sure[done] : items.sample;
    total.add_exits(any_rounds(loop, [&] { return body(item.doubted()); }));
  }
  total.may_continue = false;
  return total;
}

// `flow.goes_on` tells whether the loop can come to its end.
Flow Tracer::after_loop(Flow flow, const Node* otherwise) {
  const bool may_break = std::exchange(flow.may_break, false);
  flow.may_continue = false;
  if (otherwise != nullptr && flow.goes_on && !m_run.thrown) {
    const Flow rest =
        may_break || flow.may_return ? maybe([&] { return block(*otherwise); }) : block(*otherwise);
    flow.add_exits(rest);
    flow.goes_on = rest.goes_on;
  }
  flow.goes_on |= may_break;
  return flow;
}

Flow Tracer::for_loop(const Node& node) {
  if (defers()) {
    forget_assigned(node);
    assign(*node.first, {});
    return {};
  }
  const Value iterable = forced(*node.child(1));
  if (m_run.thrown) return {};
  return after_loop(iterate(iterable, &node,
                            [&](const Value& item) {
                              assign(*node.first, item);
                              return block(*node.child(2));
                            }),
                    node.child(3));
}

// Also `match` with its cases, and a lazy import.
Flow Tracer::while_loop(const Node& node) {
  if (node.text == "match") {
    block(*node.first);
    return block(*node.last);
  }
  if (node.text != "while") {
    return maybe([&] {
      if (node.first != node.last) block(*node.first);
      return block(*node.last);
    });
  }
  if (defers()) {
    forget_assigned(node);
    return Flow();
  }
  const Node& test = *node.first->first;
  const std::optional<bool> holds = truth(forced(test));
  Flow flow;
  if (holds == true) flow = block(*node.child(1));
  if (m_run.thrown) return flow;
  flow.goes_on |= flow.may_continue;
  if (holds != false && flow.goes_on) {
    flow.add_exits(any_rounds(&node, [&] {
      evaluate(test);
      return block(*node.child(1));
    }));
    flow.goes_on = !is_one_of(test.text, {"True", "1"});
  }
  return after_loop(flow, node.child(2));
}

void Tracer::remove(const Node& target) {
  if (target.kind == NodeKind::sequence) {
    for (const Node& element : target) remove(element);
  } else if (target.kind == NodeKind::subscript) {
    const Value container = forced(*target.first);
    const Value key = forced(*target.last);
    container.kind == Kind::dictionary ? void(dictionary_method(container, "pop", {{key}}))
                                       : escape(container);
  } else if (target.kind == NodeKind::attribute) {
    set_attribute(forced(*target.first), target.text, {});
  } else if (here().is_local || frame().function != nullptr) {
    // A package's deferred values may still need what it deletes.
    assign(target, {});
  }
}

Flow Tracer::keyword_statement(const Node& node) {
  if (node.text == "return") {
    const Value value = node.first != nullptr ? evaluate(*node.first) : k_none;
    if (m_run.thrown) return {};
    frame().result = frame().result.kind == Kind::absent ? value : either(frame().result, value);
    return {.goes_on = false, .may_return = true};
  }
  if (node.text == "break") return {.goes_on = false, .may_break = true};
  if (node.text == "continue") return {.goes_on = false, .may_continue = true};
  if (node.text == "raise") raise_statement(node);
  if (node.text == "assert" && !defers()) assertion(node);
  if (node.text == "del") remove(*node.first);
  if (node.text == "exec")
    node.first != nullptr && !defers() ? evaluate(*node.first) : call_builtin("exec", {});
  return {};
}

}  // namespace stackmend::trace
