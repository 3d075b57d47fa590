#include "formats/wheel.h"

#include <mutex>

#include "base/format.h"
#include "base/path.h"
#include "formats/package_metadata.h"

namespace stackmend {
namespace {

// A library is mapped many times over, and unpacked only once while anything holds it.
OverlayView::Contents contents_of(const std::shared_ptr<const ZipArchive>& archive, const ZipMember& member) {
  struct Held {
    std::mutex mutex;
    std::weak_ptr<const std::string> bytes;
  };
  return [archive, &member, held = std::make_shared<Held>()] {
    const std::lock_guard lock(held->mutex);
    std::shared_ptr<const std::string> bytes = held->bytes.lock();
    if (!bytes) held->bytes = bytes = std::make_shared<const std::string>(archive->read(member));
    return MappedFile{*bytes, bytes};
  };
}

}  // namespace

Wheel::Wheel(std::shared_ptr<const ByteSource> source, const std::string& file_name)
    : m_archive(std::make_shared<ZipArchive>(std::move(source), file_name)) {
  constexpr long k_deepest = 200;
  Strings directories;
  for (const ZipMember& member : m_archive->members()) {
    if (leaves_its_directory(member.name))
      throw ArchiveError(compose("{} is refused: its path {} lies outside its root", file_name, member.name));
    if (std::count(member.name.begin(), member.name.end(), '/') > k_deepest)
      throw ArchiveError(
          compose("{} is refused: a path in it is over {} directories deep", file_name, k_deepest));
    const std::string_view top = before(member.name, "/");
    if (top.ends_with(".dist-info") && after(member.name, "/") == "METADATA") add_once(directories, top);
  }
  if (directories.size() != 1) {
    throw ArchiveError(compose("{} is not a wheel: it must have one .dist-info/METADATA, and has {}",
                               file_name, directories.size()));
  }
  m_info_directory = directories.front();
}

std::string Wheel::info(const std::string& name) const {
  const ZipMember* member = m_archive->find(m_info_directory + "/" + name);
  return member != nullptr ? m_archive->read(*member) : "";
}

std::string Wheel::installed_path(std::string_view member, const InstallScheme& scheme) const {
  if (member.empty() || member.ends_with('/') || leaves_its_directory(member)) return "";
  if (!before(member, "/").ends_with(".data") || !contains(member, "/"))
    return join_path(scheme.site, member);
  const std::string_view kind = before(after(member, "/"), "/");
  const std::string_view rest = after(after(member, "/"), "/");
  if (rest.empty() || rest.starts_with('/')) return "";
  if (is_one_of(kind, {"purelib", "platlib"})) return join_path(scheme.site, rest);
  return kind == "data" ? join_path(scheme.prefix, rest) : "";
}

// As pip writes it: the wheel's own rows, for the places that the files went to.
std::string Wheel::installed_record(const InstallScheme& scheme) const {
  std::string record;
  for_each_record_row(info("RECORD"), [&](const RecordRow& row) {
    const std::string path = installed_path(std::string(row.path), scheme);
    if (!path.empty()) record += record_line({relative_path(path, scheme.site), row.size, row.digest});
  });
  return record;
}

Strings Wheel::install_into(OverlayView& view, const InstallScheme& scheme) const {
  Strings paths;
  for (const ZipMember& member : m_archive->members()) {
    const std::string path = installed_path(member.name, scheme);
    if (path.empty()) continue;
    view.add(path, member.size, contents_of(m_archive, member));
    paths.push_back(path);
  }
  const std::string directory = join_path(scheme.site, m_info_directory);
  view.add(directory + "/INSTALLER", scheme.installer + "\n");
  view.add(directory + "/RECORD", 0,
           [wheel = *this, scheme] { return hold_bytes(wheel.installed_record(scheme)); });
  return paths;
}

}  // namespace stackmend
