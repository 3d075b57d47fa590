#include "diagnose/python/context.h"

#include "base/answer_book.h"
#include "base/path.h"

namespace stackmend::python {

const Package* Context::owner_of(const Module* module) const {
  if (module == nullptr || module->is_standard()) return nullptr;
  if (!module->path.empty()) return packages().owner_of(module->path);
  const auto provides = [&](const Package& package) { return includes(package.top_level, module->name); };
  const std::vector<Package>& all = packages().packages();
  // A namespace that several packages share belongs to none of them.
  return std::count_if(all.begin(), all.end(), provides) == 1
             ? &*std::find_if(all.begin(), all.end(), provides)
             : nullptr;
}

std::string Context::label_of(const Module& module) const {
  if (module.is_standard()) return "Python " + world.environment.interpreter.version.text();
  const Package* owner = owner_of(&module);
  return owner != nullptr ? owner->label() : std::string(module.top_name());
}

Evidence Context::quote(const std::string& path, size_t line, std::string text, std::string highlight) const {
  constexpr size_t k_longest_excerpt = 200;
  std::string excerpt = ask_text(files(), path, {"line", std::to_string(line), /*is_detail=*/true}, [&] {
    const std::string source = files().read_text(path).value_or("");
    const std::vector<std::string_view> lines = split_lines(source);
    return std::string(line > 0 && line <= lines.size() ? lines[line - 1].substr(0, k_longest_excerpt) : "");
  });
  return {std::move(text), path, line, std::move(excerpt), std::move(highlight)};
}

bool Context::is_in_scope(const Package& package) const {
  if (simulation.covers_everything()) return true;
  const Package* conda = packages().conda_side(&package);
  const std::vector<RecordedFile>& recorded = conda != nullptr ? conda->files : package.files;
  return std::any_of(recorded.begin(), recorded.end(),
                     [&](const RecordedFile& file) { return simulation.has_reached(file.path); }) ||
         std::any_of(package.top_level.begin(), package.top_level.end(), [&](const std::string& name) {
           const Module& module = world.finder.find(name);
           return !module.path.empty() && simulation.has_reached(module.path) &&
                  owner_of(&module) == &package;
         });
}

}  // namespace stackmend::python
