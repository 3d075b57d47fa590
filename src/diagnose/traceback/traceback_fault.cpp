// Joins a traceback's frames with the environment: who asked, and who owns the name, the class or the callee.
#include "diagnose/traceback_fault.h"

#include "base/format.h"
#include "base/path.h"
#include "diagnose/traceback/stated_bound.h"
#include "history/bounds.h"
#include "knowledge/python_facts.h"

namespace stackmend::traceback {
namespace {

using FaultKind = TracebackFault::Kind;

// Decorators and a module's __getattr__ put frames between the asker and the exception.
constexpr size_t k_most_frames_to_asker = 6;

// Something that the message may be about.
struct Reading {
  Place place;
  std::string name;  // dotted
};

bool is_built_in_type(std::string_view name) {
  return is_one_of(name, {"NoneType", "bool", "bytes", "dict", "float", "function", "int", "list", "method",
                          "module", "object", "set", "str", "super", "tuple", "type"});
}

// They tell of files, the network, memory or the user, whatever the versions are.
bool is_about_circumstances(std::string_view type) {
  return is_one_of(type, {"FileNotFoundError", "FileExistsError", "IsADirectoryError", "NotADirectoryError",
                          "PermissionError", "IOError", "OSError", "EOFError", "TimeoutError", "MemoryError",
                          "OutOfMemoryError", "KeyboardInterrupt", "URLError", "HTTPError", "JSONDecodeError",
                          "UnicodeDecodeError"}) ||
         type.starts_with("Connect");
}

Strings quoted_names_in(std::string_view text) {
  Strings names;
  const std::vector<std::string_view> parts = split(text, '"');
  for (size_t i = 1; i < parts.size(); i += 2) names.emplace_back(parts[i]);
  return names;
}

bool is_known_change(const ApiNeed& need, const Package& provider) {
  const PackageHistory* history = built_in_history().package(provider.key);
  if (history == nullptr) return false;
  const PastRelease* installed = history->find_release(provider.version);
  if (installed != nullptr && gives(*history, *installed, need) != Presence::missing) return false;
  const ApiChange change = find_change(*history, need, Version::parse(provider.version));
  return change.added_in != nullptr || change.removed_in != nullptr;
}

// First as the packages above it export it, which holds wherever it has lived. Last under the other names
// that the history has for it, which may only be a module's own imports.
Strings names_for(const Place& place, const std::string& ending) {
  const std::string tail = std::string(last_part_of(place.name)) + ending;
  const PackageHistory* history = built_in_history().package(place.package->key);
  Strings names = history != nullptr ? history->names_ending_in(tail) : Strings();
  add_once(names, place.name + ending);
  std::ranges::stable_sort(names, {}, [&](std::string_view name) {
    const bool is_above = place.name.starts_with(name.substr(0, name.size() - tail.size()));
    return std::pair(!is_above, name.size());
  });
  return names;
}

class Join {
 public:
  Join(const Traceback& traceback, const Sources& sources) : m_traceback(traceback), m_sources(sources) {
    m_fault.exception = compose("{}: {}", traceback.type, before(traceback.message, "\n"));
    m_fault.lacks_module = traceback.complaint.kind == Complaint::Kind::module;
    for (auto frame = traceback.frames.rbegin(); frame != traceback.frames.rend(); ++frame) {
      if (sources.is_standard(frame->path)) continue;
      m_frames.push_back(&*frame);
      note(*frame);
    }
    if (!m_frames.empty()) m_fault.asker = *m_frames.front();
  }

  TracebackFault fault() {
    if (m_frames.empty() || !read_complaint()) read_message();
    return std::move(m_fault);
  }

 private:
  void note(const TracebackFrame& frame) {
    if (const Package* package = m_sources.owner_of(frame.path)) {
      // Further out than the program's code are only its runners, such as pytest.
      if (!m_fault.own_frames.empty()) return;
      for (const Package* other :
           m_fault.imported.empty() ? imported_by(frame) : std::vector<const Package*>()) {
        if (other != package) add_once(m_fault.imported, other->key);
      }
      add_once(m_fault.packages, package->key);
      m_fault.is_in_import |= frame.function == "<module>" && !frame.path.ends_with("__main__.py");
      return;
    }
    // Dataclasses and their like compile methods from strings, and Cython names files that are nobody's.
    const bool is_generated = frame.path.starts_with('<') && frame.function != "<module>";
    if (is_generated || is_cython_source(frame.path)) return m_frames.pop_back();
    m_fault.own_frames.insert(m_fault.own_frames.begin(), frame);
    for (const Package* package : imported_by(frame)) add_once(m_fault.called, package->key);
  }

  std::vector<const Package*> imported_by(const TracebackFrame& frame) const {
    std::vector<const Package*> packages;
    for (const auto& [bound, name] : m_sources.imports_of(frame.path)) {
      if (const Package* package = m_sources.provider_of(name)) add_once(packages, package);
    }
    return packages;
  }

  bool read_complaint() {
    const Complaint& complaint = m_traceback.complaint;
    switch (complaint.kind) {
      case Complaint::Kind::none:
        return false;
      case Complaint::Kind::module:
      case Complaint::Kind::package:
        return read_missing_module(complaint.name);
      case Complaint::Kind::name:
        return read_missing_name(complaint);
      case Complaint::Kind::member:
        return read_missing_member(complaint);
      default:
        return read_refused_call(complaint);
    }
  }

  void read_message() {
    const bool is_circumstance = is_about_circumstances(m_traceback.type) && !m_fault.is_in_import;
    const bool is_own = m_frames.empty() || m_sources.owner_of(m_frames.front()->path) == nullptr;
    const std::string statement = is_own ? "" : m_sources.statement_at(*m_frames.front());
    m_fault.is_refusal = !m_fault.is_in_import && m_fault.packages.size() == 1 &&
                         (trim(statement).starts_with("raise ") || trim(statement).starts_with("assert "));
    const bool is_bad_key = m_fault.is_refusal && is_one_of(m_traceback.type, {"KeyError", "IndexError"});
    m_fault.kind = is_circumstance || is_own || is_bad_key ? FaultKind::program : FaultKind::unexplained;
    const std::optional<StatedBound> bound =
        m_frames.empty() ? std::nullopt : find_stated_bound(m_traceback.message, m_sources);
    if (!bound || !ask(*bound->package, nullptr)) return;
    m_fault.need.kind = ApiNeed::Kind::version;
    m_fault.need.specifier = bound->specifier;
    m_fault.is_certain = true;
  }

  // Sets the two parties. Without an `asker`, it is the innermost frame that is not the provider's. False
  // if the provider only fails on its own code.
  bool ask(const Package& provider, const TracebackFrame* asker) {
    for (const TracebackFrame* frame : m_frames) {
      if (asker == nullptr && m_sources.owner_of(frame->path) != &provider) asker = frame;
    }
    if (asker == nullptr || m_sources.owner_of(asker->path) == &provider) return false;
    m_fault.kind = FaultKind::unmet_need;
    m_fault.asker = *asker;
    m_fault.need.provider = provider.key;
    m_fault.need.user = key_at(*asker);
    return true;
  }

  std::string key_at(const TracebackFrame& frame) const {
    const Package* package = m_sources.owner_of(frame.path);
    return package != nullptr ? package->key : "";
  }

  // The innermost frame whose statement has the word, and that does not merely refuse it. May be null.
  const TracebackFrame* frame_that_names(std::string_view word) const {
    for (size_t i = 0; i < std::min(m_frames.size(), k_most_frames_to_asker); ++i) {
      const std::string statement = m_sources.statement_at(*m_frames[i]);
      if (!trim(statement).starts_with("raise ") && contains_word(statement, word)) return m_frames[i];
    }
    return nullptr;
  }

  bool read_missing_module(const std::string& module) {
    m_fault.need.name = module;
    const Package* provider = m_sources.provider_of(module);
    const std::string key = provider != nullptr ? provider->key : package_for(module);
    if (provider == nullptr) provider = m_sources.packages().find(key);
    if (provider != nullptr) {
      m_fault.is_certain = ask(*provider, m_frames.front()) &&
                           (!m_fault.need.user.empty() || is_known_change(m_fault.need, *provider));
      return m_fault.kind == FaultKind::unmet_need;
    }
    const bool is_pythons =
        removed_standard_module(before(module, ".")) != nullptr || m_sources.is_standard_module(module);
    m_fault.kind = key.empty() && is_pythons ? FaultKind::unmet_need : FaultKind::absent_package;
    m_fault.need.provider = key.empty() && is_pythons ? "python" : key;
    m_fault.need.user = key_at(*m_frames.front());
    m_fault.is_certain = true;
    return true;
  }

  // Empty unless a package declares it, in an extra too, or it is well known.
  std::string package_for(const std::string& module) const {
    const std::string top(before(module, "."));
    if (const RemovedModules* removal = removed_standard_module(top)) return removal->provided_by;
    Strings names = packages_for_module(top);
    for (const std::string& name : packages_for_module(module)) add_once(names, name);
    for (const std::string& name : names) {
      const auto declares = [&](const Package& each) { return PackageIndex::mentions_package(each, name); };
      if (std::ranges::any_of(m_sources.packages().packages(), declares)) return name;
    }
    if (is_well_known_module(top)) return names.front();
    const std::vector<const PackageHistory*> known = built_in_history().providers_of(top);
    return known.empty() || known.front()->name() == "python" ? "" : known.front()->name();
  }

  // As the asker's source spells it. A module's own name for itself may be a private one.
  std::string module_in_source(const TracebackFrame& asker, std::string_view name) const {
    const std::string statement = m_sources.statement_at(asker);
    for (const auto& [written, rest] : dotted_names_in(statement)) {
      const std::string resolved = m_sources.resolve(asker.path, written) + ".";
      const size_t at = resolved.find(compose(".{}.", name));
      if (at != std::string::npos) return resolved.substr(0, at);
    }
    return "";
  }

  // Python knows a name like it, and the history knows the module and never this name.
  bool is_misspelt(const std::string& module, const Package* provider) const {
    if (!contains(m_traceback.message, "Did you mean") || module.empty()) return false;
    if (provider == nullptr && !m_sources.is_standard_module(module)) return false;
    const PackageHistory* history =
        built_in_history().package(provider != nullptr ? provider->key : "python");
    return history != nullptr && !history->lifetime_of(module).runs.empty() &&
           history->lifetime_of(m_fault.need.name).runs.empty();
  }

  bool read_missing_name(const Complaint& complaint) {
    const TracebackFrame* asker = frame_that_names(complaint.name);
    std::string module = asker != nullptr ? module_in_source(*asker, complaint.name) : "";
    if (module.empty()) module = complaint.owner;
    m_fault.need.name = module + "." + complaint.name;
    const Package* provider = m_sources.provider_of(module);
    if (asker != nullptr && key_at(*asker).empty() && is_misspelt(module, provider)) {
      m_fault.kind = FaultKind::program;
      return m_fault.is_misspelt = true;
    }
    if (provider == nullptr && !module.empty() && m_sources.is_standard_module(module)) {
      m_fault.kind = FaultKind::unmet_need;
      m_fault.need.provider = "python";
      m_fault.need.user = key_at(*m_frames.front());
      m_fault.is_certain = !m_fault.need.user.empty();
      return true;
    }
    if (provider == nullptr || !ask(*provider, asker)) return false;
    m_fault.definition = m_sources.file_of_module(*provider, module);
    m_fault.is_certain = !m_fault.need.user.empty() || is_known_change(m_fault.need, *provider);
    return true;
  }

  // Those that may define what the failing code handles, the likeliest first.
  std::vector<const Package*> packages_in_reach() const {
    const PackageIndex& index = m_sources.packages();
    std::vector<const Package*> packages;
    for (size_t i = 0; i < std::min(m_frames.size(), k_most_frames_to_asker); ++i) {
      if (const Package* owner = m_sources.owner_of(m_frames[i]->path)) add_once(packages, owner);
      for (const Package* package : imported_by(*m_frames[i])) add_once(packages, package);
    }
    for (size_t i = 0, direct = packages.size(); i < direct; ++i) {
      for (const Requirement& requirement : index.requirements_of(*packages[i])) {
        if (const Package* package = index.find(requirement.key())) add_once(packages, package);
      }
    }
    return packages;
  }

  std::optional<Place> find_definition(std::string_view keyword, std::string_view name) const {
    // An extension's type goes by its full name.
    if (const Package* package = contains(name, ".") ? m_sources.provider_of(name) : nullptr)
      return Place{package, "", std::string(name)};
    for (const TracebackFrame* frame : m_frames) {
      const Package* imported = m_sources.provider_of(m_sources.resolve(frame->path, name));
      if (auto place = imported != nullptr ? m_sources.find_in_package(*imported, keyword, name)
                                           : m_sources.find_in_file(frame->path, keyword, name))
        return place;
    }
    for (const Package* package : packages_in_reach()) {
      if (std::optional<Place> place = m_sources.find_in_package(*package, keyword, name)) return place;
    }
    return std::nullopt;
  }

  // What the class itself lacks, its ancestors in other packages lack too.
  void add_family(const Place& place, std::string_view member, std::vector<Reading>& readings) const {
    std::vector<Place> family = m_sources.foreign_ancestors(place);
    family.insert(family.begin(), place);
    for (const Place& each : family) {
      if (each.package == nullptr) continue;
      const std::string ending = member.empty() ? "" : compose(".{}", member);
      for (std::string& name : names_for(each, ending)) readings.push_back({each, std::move(name)});
    }
  }

  // The first that the history confirms, or else the first that is not the asker's own.
  bool choose(const std::vector<Reading>& readings, const TracebackFrame* asker) {
    for (const bool must_be_known : {true, false}) {
      for (const Reading& reading : readings) {
        m_fault.need.name = reading.name;
        m_fault.need.provider = reading.place.package->key;
        if (must_be_known && !is_known_change(m_fault.need, *reading.place.package)) continue;
        if (!ask(*reading.place.package, asker)) continue;
        m_fault.is_certain = must_be_known;
        m_fault.definition = after(reading.place.path, "-packages/");
        return true;
      }
    }
    m_fault.need = {};
    return false;
  }

  bool read_missing_member(const Complaint& complaint) {
    const std::optional<Place> place =
        is_built_in_type(complaint.owner) ? std::nullopt : find_definition("class", complaint.owner);
    if (!place) return false;
    std::vector<Reading> readings;
    add_family(*place, complaint.name, readings);
    if (!choose(readings, frame_that_names(complaint.name))) return false;
    // The program cannot have handed a package the wrong kind of `self`.
    m_fault.is_certain |= is_asked_by_a_package_alone("self." + complaint.name);
    return true;
  }

  bool is_asked_by_a_package_alone(std::string_view spelling) const {
    return !m_fault.need.user.empty() &&
           (m_fault.is_in_import || contains(m_sources.statement_at(m_fault.asker), spelling));
  }

  // The calls in the innermost statements that may be of this function, by the imports of their files.
  void add_written_callees(std::string_view owner, std::string_view function,
                           std::vector<Reading>& readings) const {
    const bool constructs = is_one_of(function, {"__init__", "__new__"});
    for (size_t i = 0; i < std::min(m_frames.size(), k_most_frames_to_asker) && readings.empty(); ++i) {
      const std::string statement = m_sources.statement_at(*m_frames[i]);
      for (const auto& [written, rest] : dotted_names_in(statement)) {
        const std::string name = m_sources.resolve(m_frames[i]->path, written);
        const std::string_view last = last_part_of(name);
        const Package* package = rest.starts_with('(') ? m_sources.provider_of(name) : nullptr;
        const bool may_be_class = owner.empty() ? !last.empty() && last != lower(last) : last == owner;
        // A decorator's message may name no function, which is then of the package that refuses.
        const bool is_named =
            function.empty() ? package == m_sources.owner_of(m_frames.front()->path) : last == function;
        if (package == nullptr || !(constructs ? may_be_class : is_named)) continue;
        const std::optional<Place> place =
            m_sources.find_in_package(*package, constructs ? "class" : "def", last);
        readings.push_back({place.value_or(Place{package}), name});
      }
      const bool calls_ancestor = contains(after(statement, "super("), compose(").{}(", function));
      if (!owner.empty() || !calls_ancestor) continue;
      if (const std::optional<Place> around = m_sources.class_around(*m_frames[i]))
        add_family(*around, constructs ? "" : function, readings);
    }
  }

  bool read_refused_call(const Complaint& complaint) {
    const std::string_view function = last_part_of(complaint.owner);
    const bool constructs = is_one_of(function, {"__init__", "__new__"});
    const bool is_method = contains(complaint.owner, ".") && !contains(complaint.owner, "<locals>");
    const std::string_view owner = is_method ? before(complaint.owner, ".") : "";
    std::vector<Reading> readings;
    add_written_callees(owner, function, readings);
    if (is_method) {
      if (const std::optional<Place> place = find_definition("class", owner))
        add_family(*place, constructs ? "" : function, readings);
    } else if (readings.empty() && !constructs && !function.empty()) {
      if (const std::optional<Place> place = find_definition("def", function))
        add_family(*place, "", readings);
    }
    ApiNeed& need = m_fault.need;
    need.kind = ApiNeed::Kind::call;
    need.was_refused = true;
    if (complaint.kind == Complaint::Kind::keyword) need.keywords = {complaint.name};
    if (complaint.kind == Complaint::Kind::missing_arguments) need.omitted = quoted_names_in(complaint.name);
    if (complaint.kind == Complaint::Kind::too_many_arguments && complaint.count > 0)
      need.positional_count = complaint.count - (is_method || constructs ? 1 : 0);
    if (!choose(readings, need.keywords.empty() ? nullptr : frame_that_names(complaint.name))) return false;
    // Arguments that a package only passes on are the program's.
    const bool passes_on = contains(m_sources.statement_at(m_fault.asker), "*");
    m_fault.is_certain |=
        is_asked_by_a_package_alone(complaint.name + "=") || (!need.user.empty() && !passes_on);
    return true;
  }

  const Traceback& m_traceback;
  const Sources& m_sources;
  std::vector<const TracebackFrame*> m_frames;  // the innermost first, without the standard library's
  TracebackFault m_fault;
};

}  // namespace
}  // namespace stackmend::traceback

namespace stackmend {

TracebackFault find_traceback_fault(const std::vector<Traceback>& tracebacks, const Machine& machine,
                                    const PythonEnvironment& environment) {
  using Kind = TracebackFault::Kind;
  const traceback::Sources sources(machine, environment);
  TracebackFault last = traceback::Join(tracebacks.front(), sources).fault();
  // A package that catches an error often raises a vaguer one.
  const bool may_be_translated =
      last.kind == Kind::unexplained ||
      (last.kind == Kind::program && tracebacks.front().type.ends_with("ImportError"));
  for (size_t i = 1; may_be_translated && i < tracebacks.size(); ++i) {
    TracebackFault earlier = traceback::Join(tracebacks[i], sources).fault();
    if (earlier.is_certain) return earlier;
    for (const std::string& key : earlier.packages) add_once(last.packages, key);
    last.is_in_import |= earlier.is_in_import;
  }
  return last;
}

}  // namespace stackmend
