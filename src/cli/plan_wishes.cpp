#include "cli/plan_wishes.h"

#include "base/error.h"
#include "base/format.h"
#include "base/path.h"
#include "cli/gpu_options.h"
#include "formats/requirements_file.h"

namespace stackmend {
namespace {

class WishReader {
 public:
  WishReader(const StackTables& tables, PlanMachine& machine) : m_tables(tables), m_machine(machine) {}

  void read_operand(const std::string& text) {
    if (text.ends_with(".txt")) throw InputError(compose("`{0}` looks like a file; give it as -r {0}", text));
    const std::optional<Wish> wish = parse_wish(m_tables, m_machine, text);
    if (!wish) return;
    refuse_misspelling(m_tables, *wish);
    wishes.push_back(*wish);
  }

  void read_file(const std::string& path) {
    constexpr size_t k_most_files = 100;
    if (includes(m_files, normal_path(path))) return;
    m_files.push_back(normal_path(path));
    if (m_files.size() > k_most_files)
      throw InputError(compose("{}: too many files include each other", path));
    for (const RequirementsLine& line : parse_requirements_file(read_named_file(path))) {
      try {
        read_line(path, line);
      } catch (const InputError& error) {
        throw InputError(compose("{}:{}: {}", path, line.number, error.what()));
      }
    }
  }

  std::vector<Wish> wishes;

 private:
  void read_line(const std::string& path, const RequirementsLine& line) {
    if (line.kind == RequirementsLine::Kind::include) {
      read_file(contains(path, "/") ? join_path(parent_path(path), line.text) : line.text);
    } else if (line.kind == RequirementsLine::Kind::option) {
      add_option(line);
    } else if (const std::optional<Wish> wish = parse_wish(m_tables, m_machine, line.text)) {
      wishes.push_back(*wish);
    }
  }

  void add_option(const RequirementsLine& line) {
    // A framework's own index picks a build, which is the plan's job.
    for (const Table* package : m_tables.rows("package")) {
      if (package->has("index") && line.text.starts_with('-') && contains(line.text, package->text("index")))
        return;
    }
    if (!line.text.starts_with('-')) return wishes.push_back({.text = line.text});
    m_machine.installer_options.insert(m_machine.installer_options.end(), line.words.begin(),
                                       line.words.end());
  }

  const StackTables& m_tables;
  PlanMachine& m_machine;
  Strings m_files;
};

}  // namespace

std::vector<Wish> read_wishes(const Arguments& arguments, const StackTables& tables, PlanMachine& machine) {
  WishReader reader(tables, machine);
  for (const std::string& text : arguments.operands) reader.read_operand(text);
  for (const std::string& path : arguments.values("--requirement")) reader.read_file(path);
  if (reader.wishes.empty())
    throw InputError("nothing to plan; name a package, as in `stackmend plan torch`");
  return std::move(reader.wishes);
}

}  // namespace stackmend
