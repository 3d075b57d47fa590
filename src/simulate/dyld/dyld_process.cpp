#include "simulate/dyld/dyld_process.h"

#include <utility>

#include "base/format.h"
#include "base/path.h"

namespace stackmend {
namespace {

bool is_python_runtime_name(std::string_view name) {
  return file_name(name).starts_with("libpython") ||
         is_one_of(file_name(name), {"Python", "Python3", "PythonT"});
}

}  // namespace

// An image answers to its install name, wherever it was found.
DyldProcess::Image* DyldProcess::find_loaded(const DyldRequest& request) const {
  const bool is_leaf = request.is_dlopen && !contains(request.name, "/");
  const std::string name = (is_leaf ? "@rpath/" : "") + std::string(request.name);
  if (!name.starts_with("@rpath/") && (!name.starts_with('/') || request.is_dlopen)) return nullptr;
  const auto found = m_by_install_name.find(name);
  return found == m_by_install_name.end() ? nullptr : found->second;
}

DyldProcess::Image* DyldProcess::add_image(const Candidate& origin, const Image* parent, LoadResult& result) {
  Image* image = &m_storage.emplace_back(Image{m_system.object_for(origin, parent)});
  m_objects.push_back(image);
  result.objects.push_back(image);
  m_by_library.emplace(&image->library(), image);
  if (!image->library().own_name().empty()) m_by_install_name.emplace(image->library().own_name(), image);
  // A file that is refused stays, so that the files behind it are met in the same load.
  if (const Refusal refusal = m_system.refusal_of(*origin.file);
      refusal != Refusal::none && refusal != Refusal::may_need_newer_os)
    result.faults.push_back(refused(*image));
  return image;
}

const LoadFault* DyldProcess::refused(const LoadedObject& image) const {
  return m_system.intern("refused " + image.file().path, [&] {
    LoadFault fault = fault_of(LoadFault::Kind::refused, image.parent);
    fault.name = file_name(image.file().path);
    fault.provider = image.origin;
    return fault;
  });
}

LoadFaults DyldProcess::later_faults() const {
  LoadFaults faults;
  for (const LoadedObject* image : m_objects) {
    if (m_system.refusal_of(image->file()) == Refusal::may_need_newer_os) faults.push_back(refused(*image));
  }
  return faults;
}

void DyldProcess::roll_back(size_t object_count) {
  for (; m_objects.size() > object_count; m_objects.pop_back()) {
    const Library& library = m_objects.back()->library();
    m_by_library.erase(&library);
    const auto named = m_by_install_name.find(library.own_name());
    if (named != m_by_install_name.end() && named->second == m_objects.back()) m_by_install_name.erase(named);
  }
}

std::vector<Candidate> DyldProcess::places_for(const DyldRequest& request) const {
  std::vector<Candidate> places;
  m_system.search(request, [&](const Candidate& place) {
    places.push_back(place);
    return false;
  });
  return places;
}

const LoadFault* DyldProcess::unavailable(const DyldRequest& request) const {
  const LoadedObject* requester = request.is_dlopen ? nullptr : request.requester;
  return m_system.intern(
      compose("file {} {}", request.name, requester != nullptr ? requester->file().path : ""), [&] {
        LoadFault fault = fault_of(LoadFault::Kind::not_found, requester);
        fault.name = request.name;
        fault.search = places_for(request);
        for (const Candidate& place : fault.search) {
          if (place.file->kind == FileKind::absent || place.file->kind == FileKind::broken_link) continue;
          fault.kind = LoadFault::Kind::unfit_file;
          fault.name = file_name(request.name);
          fault.provider = place;
          break;
        }
        return fault;
      });
}

// By a program that is not known, or by a Mac of which only a directory is in view.
bool DyldProcess::is_supplied_unseen(const DyldRequest& request, const std::vector<Candidate>& places) const {
  if (includes(m_hosts, "Python") && is_python_runtime_name(request.name)) return true;
  const auto is_there = [](const Candidate& place) { return place.file->kind != FileKind::absent; };
  if (std::any_of(places.begin(), places.end(), is_there)) return false;
  if (m_system.is_supplied(request.name)) return true;
  if (request.name.starts_with("@executable_path/") && m_system.program() == nullptr) {
    m_system.note_unknown({std::string(request.name), "it lies by the program, which is not known"});
    return true;
  }
  for (const Candidate& place : places) {
    if (!m_system.is_out_of_view(place, request.requester)) continue;
    m_system.note_unknown({"whether the Mac has " + place.file->path,
                           "it lies outside this directory; --root takes the whole of a Mac's files"});
    return true;
  }
  return false;
}

std::optional<DyldProcess::Image*> DyldProcess::acquire(const DyldRequest& request, bool is_weak,
                                                        LoadResult& result) {
  if (Image* loaded = find_loaded(request)) return loaded;
  Candidate chosen;
  bool is_system_library = false;
  std::vector<Candidate> places;
  m_system.search(request, [&](const Candidate& place) {
    places.push_back(place);
    is_system_library = m_system.is_in_shared_cache(place);
    if (is_system_library || !m_system.accepts(*place.file)) return is_system_library;
    // dyld passes over a file that is refused too, but one that is too new gets as far as its symbols.
    const Refusal refusal = m_system.refusal_of(*place.file);
    const bool is_taken = refusal == Refusal::none || refusal >= Refusal::needs_newer_os;
    if (is_taken || chosen.file == nullptr) chosen = place;
    return is_taken;
  });
  if (is_system_library) return nullptr;
  const auto* parent = request.is_dlopen ? nullptr : static_cast<const Image*>(request.requester);
  if (const auto failed = m_failed_names.find(request.name); failed != m_failed_names.end()) {
    chosen = failed->second->origin;
    parent = static_cast<const Image*>(failed->second->parent);
  }
  if (chosen.file != nullptr) {
    const auto same_file = m_by_library.find(chosen.file->library);
    return same_file != m_by_library.end() ? same_file->second : add_image(chosen, parent, result);
  }
  if (is_weak) return nullptr;
  if (!is_supplied_unseen(request, places)) add_once(result.faults, unavailable(request));
  return std::nullopt;
}

// All of an image's own dependencies first, and then theirs.
void DyldProcess::load_dependencies(Image& image, const LoadedObject* caller, LoadResult& result) {
  const size_t first_new = m_storage.size();
  for (const MachODependency& dependency : macho_of(image).dependencies) {
    const std::optional<Image*> found =
        acquire({dependency.name, &image, false, caller}, dependency.is_weak, result);
    image.by_ordinal.push_back(found.value_or(nullptr));
    if (found.value_or(nullptr) != nullptr) image.dependencies.push_back(*found);
    image.lacks_dependency |= !found;
  }
  for (size_t i = first_new, end = m_storage.size(); i < end; ++i)
    load_dependencies(m_storage[i], caller, result);
}

LoadResult DyldProcess::start(const std::string& program) {
  LoadResult result{.mode = {.global = true, .lazy = true}};
  const std::string path = m_system.machine().files.real_path(program);
  const LibraryFile& file = m_system.store().open(path);
  if (!m_system.accepts(file)) {
    result.faults.push_back(unavailable({.name = path, .is_dlopen = true}));
    return result;
  }
  const size_t first_new = m_storage.size();
  const Image* main = add_image({&file}, nullptr, result);
  for (const std::string& name : m_system.entries_of("DYLD_INSERT_LIBRARIES"))
    acquire({name, main}, false, result);
  for (size_t i = first_new, end = m_storage.size(); i < end; ++i)
    load_dependencies(m_storage[i], nullptr, result);
  bind(result);
  return result;
}

LoadResult DyldProcess::load(std::string_view name, OpenMode mode, const LoadedObject* caller) {
  LoadResult result{.mode = mode};
  const std::optional<Image*> root = acquire({name, caller, true}, false, result);
  if (result.objects.empty()) return result;
  load_dependencies(**root, caller, result);
  bind(result);
  return result;
}

LoadResult DyldProcess::open(std::string_view name, OpenMode mode, const LoadedObject* caller) {
  const size_t object_count = m_objects.size();
  LoadResult result = load(name, mode, caller);
  if (!result.succeeded()) roll_back(object_count);
  return result;
}

LoadResult DyldProcess::try_open(std::string_view name, OpenMode mode) {
  const size_t object_count = m_objects.size();
  LoadResult result = load(name, mode, nullptr);
  roll_back(object_count);
  return result;
}

void DyldProcess::accept_failure(const LoadResult& result) {
  for (const LoadedObject* object : result.objects) {
    if (!object->library().own_name().empty()) m_failed_names.emplace(object->library().own_name(), object);
    m_failed.push_back(static_cast<const Image*>(object));
  }
}

}  // namespace stackmend
