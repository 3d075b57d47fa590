#include "simulate/python/benefit_of_doubt.h"

#include "base/answer_book.h"
#include "base/path.h"

namespace stackmend::python {
namespace {

bool vendors(const World& world, const Module& package, const std::string& name) {
  const Strings& directories = world.contents_of(package).vendor_directories;
  return std::any_of(directories.begin(), directories.end(), [&](const std::string& directory) {
    const Listing& listing = *world.finder.listing(directory);
    return find_entry(listing, name) != nullptr || find_entry(listing, name + ".py") != nullptr;
  });
}

bool is_quoted_in(std::string_view source, const std::string& name) {
  return contains(source, "'" + name + "'") || contains(source, "\"" + name + "\"");
}

template <typename Test>
bool ask_of_source(const World& world, const Module& module, Question question, const Test& test) {
  const FileView& files = world.machine.files;
  return ask_if(files, module.path, question, [&] { return test(files.read(module.path).value_or("")); });
}

bool may_supply_package(const ImportFault& fault, const Module& module, const World& world) {
  const ModuleSummary& summary = world.finder.summary_of(module);
  const bool is_importers_package =
      fault.importer != nullptr && module.top_name() == fault.importer->top_name();
  if (summary.edits_sys_path_on_import && is_importers_package) return true;
  if (summary.edits_sys_path && vendors(world, module, std::string(before(fault.name, ".")))) return true;
  if (!summary.writes_sys_modules && !summary.redirects_imports) return false;
  const auto registers = [&](const std::string& source) {
    return contains(source, "['" + fault.name + "'] =") || contains(source, "[\"" + fault.name + "\"] =");
  };
  const auto quotes = [&](const std::string& source) { return is_quoted_in(source, fault.name); };
  return ask_of_source(world, module, {"registers", fault.name}, registers) ||
         ((summary.redirects_imports || summary.replaces_itself) && is_importers_package &&
          ask_of_source(world, module, {"quotes", fault.name}, quotes));
}

// A package that is little but an import of its own finder gets all its contents from that.
bool is_finder_of(const Module& module, const Module& provider, const World& world) {
  constexpr size_t k_few_names = 10;
  return module.parent != nullptr && module.parent->name == provider.top_name() &&
         world.finder.summary_of(module).redirects_imports &&
         world.finder.summary_of(*module.parent).space.names.size() < k_few_names;
}

bool may_supply_part(const ImportFault& fault, const Module& module, const World& world) {
  const bool is_involved = module.top_name() == fault.provider->top_name() ||
                           (fault.importer != nullptr && module.top_name() == fault.importer->top_name());
  const ModuleSummary& summary = world.finder.summary_of(module);
  if (!is_involved || &module == fault.provider) return false;
  if (is_finder_of(module, *fault.provider, world)) return true;
  const std::string last(fault.name.substr(fault.name.rfind('.') + 1));
  if (fault.kind == ImportFault::Kind::missing_module) {
    // An extension's module name is in its bytes, even if it only registers that module.
    const Library* extension =
        module.kind == Module::Kind::extension ? world.libraries.open(module.path).library : nullptr;
    if (extension != nullptr) {
      return ask_if(world.machine.files, module.path, {"has the string", fault.name},
                    [&] { return contains(extension->constants(), fault.name + '\0'); });
    }
    if (!summary.writes_sys_modules && !summary.redirects_imports) return false;
    return ask_of_source(world, module, {"quotes the end of", fault.name}, [&](const std::string& source) {
      return is_quoted_in(source, fault.name) || is_quoted_in(source, last) ||
             is_quoted_in(source, "." + last);
    });
  }
  if (module.kind != Module::Kind::source) return false;
  const std::string holder(fault.provider->last_name());
  return ask_of_source(world, module, {"assigns", holder + "." + last}, [&](const std::string& source) {
    return contains(source, holder + "." + last + " = ") ||
           (contains(source, "setattr(" + holder) && is_quoted_in(source, last));
  });
}

// Other extensions have its name in their bytes because they import it.
bool is_recorded_extension(const ImportFault& fault, const World& world) {
  if (fault.kind != ImportFault::Kind::missing_module || fault.provider == nullptr) return false;
  const std::string last = fault.name.substr(fault.name.rfind('.') + 1);
  for (const std::string& directory : fault.provider->directories) {
    for (const std::string& suffix : world.environment.interpreter.extension_suffixes) {
      if (world.packages.claim_on(join_path(directory, last + suffix)).package != nullptr) return true;
    }
  }
  return false;
}

}  // namespace

bool may_have_been_supplied(const ImportFault& fault, const ImportProcess& process, const World& world) {
  if (fault.kind == ImportFault::Kind::load || fault.kind == ImportFault::Kind::syntax ||
      is_recorded_extension(fault, world))
    return false;
  // The history knows what the package registers itself.
  const bool is_known_gone =
      fault.provider != nullptr &&
      world.names.history_lacks(*fault.provider, fault.name.substr(fault.name.rfind('.') + 1));
  return std::any_of(process.modules().begin(), process.modules().end(), [&](const Module* module) {
    if (module->is_standard() || (is_known_gone && module->top_name() == fault.provider->top_name()))
      return false;
    return fault.is_absent_package() ? may_supply_package(fault, *module, world)
                                     : may_supply_part(fault, *module, world);
  });
}

}  // namespace stackmend::python
