#pragma once

#include "base/overlay_view.h"
#include "formats/zip.h"

namespace stackmend {

// Where an installer would put a wheel's files.
struct InstallScheme {
  std::string site;    // site-packages
  std::string prefix;  // for {name}.data/data
  std::string installer = "pip";
};

// A wheel that is safe to unpack. Copies are cheap, and share the archive.
class Wheel {
 public:
  // Throws ArchiveError if it is damaged, is not a wheel, has a path outside its root or is of a huge size.
  Wheel(std::shared_ptr<const ByteSource> source, const std::string& file_name);

  const ZipArchive& archive() const { return *m_archive; }
  // "numpy-2.1.0.dist-info"
  const std::string& info_directory() const { return m_info_directory; }
  // A file of that directory, such as "METADATA". Empty if it is not there.
  std::string info(const std::string& name) const;

  // Shows the wheel as installed, with its record, but for scripts and headers. A member is unpacked when
  // it is read, and that may throw ArchiveError. Over an empty overlay, this is a view of the wheel alone.
  // Returns the paths.
  Strings install_into(OverlayView& view, const InstallScheme& scheme) const;
  // Empty for what that leaves out.
  std::string installed_path(std::string_view member, const InstallScheme& scheme) const;

 private:
  std::string installed_record(const InstallScheme& scheme) const;

  std::shared_ptr<const ZipArchive> m_archive;
  std::string m_info_directory;
};

}  // namespace stackmend
