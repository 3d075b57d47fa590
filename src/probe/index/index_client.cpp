#include "probe/index/index_client.h"

#include "base/format.h"
#include "base/path.h"
#include "formats/index_page.h"
#include "formats/sdist.h"
#include "formats/wheel.h"
#include "formats/wheel_tags.h"
#include "host/disk_view.h"
#include "host/file_writer.h"
#include "probe/index/remote_file.h"

namespace stackmend {
namespace {

constexpr const char* k_index_formats =
    "application/vnd.pypi.simple.v1+json, application/vnd.pypi.simple.v1+html; q=0.1, text/html; q=0.01";

bool is_remote_location(const std::string& location) { return contains(location, "://"); }

std::string project_page(const std::string& index, const std::string& name) {
  return index + (index.ends_with('/') ? "" : "/") + name + "/";
}

std::string shown_location(const std::string& location) {
  const std::optional<Url> url = Url::parse(location);
  return url ? url->shown() : without_credentials(location);
}

std::vector<ReleaseFile> files_on_page(std::string_view text, const Url& page) {
  std::optional<std::vector<IndexLink>> links = parse_index_page(text, page);
  if (!links) throw FetchError(page.shown() + " is no index page that can be read");
  std::vector<ReleaseFile> files;
  for (IndexLink& link : *links) {
    // A server has no say over this machine's files.
    const bool is_local = link.url.scheme == "file" && page.scheme == "file";
    if (!is_local && !link.url.is_http()) continue;
    files.push_back({.file_name = std::move(link.file_name),
                     .url = is_local ? percent_decoded(link.url.path) : link.url.text(),
                     .size = link.size,
                     .hashes = std::move(link.hashes),
                     .requires_python = std::move(link.requires_python),
                     .is_yanked = link.is_yanked,
                     .has_metadata = link.has_metadata && !is_local,
                     .metadata_hashes = std::move(link.metadata_hashes)});
  }
  return files;
}

void add_releases_of(const std::string& name, const std::vector<ReleaseFile>& listed,
                     std::vector<ReleaseFile>& found) {
  const auto is_plain = [](char c) { return is_word_character(c) || contains(".-+!", {&c, 1}); };
  for (const ReleaseFile& file : listed) {
    if (!std::all_of(file.file_name.begin(), file.file_name.end(), is_plain)) continue;
    const std::optional<WheelName> wheel = parse_wheel_name(file.file_name);
    const std::optional<std::string> version =
        wheel && wheel->name == name ? wheel->version : sdist_version(file.file_name, name);
    if (!version || !Version::parse(*version)) continue;
    ReleaseFile& release = found.emplace_back(file);
    release.kind = wheel ? ReleaseFile::Kind::wheel : ReleaseFile::Kind::source;
    release.name = name;
    release.version = *version;
  }
}

MappedFile map_release(const std::string& path) {
  std::optional<MappedFile> mapped = DiskView().map(path);
  if (!mapped) throw FetchError(path + " cannot be read");
  return *mapped;
}

}  // namespace

IndexClient::IndexClient(IndexSettings settings, const std::map<std::string, std::string>& variables,
                         const std::string& python)
    : m_settings(std::move(settings)), m_fetcher(std::make_unique<Fetcher>(m_settings, variables, python)) {
  for (Strings* locations : {&m_settings.indexes, &m_settings.find_links}) {
    for (std::string& location : *locations) {
      const std::optional<Url> url = Url::parse(location);
      if (url && url->scheme == "file") location = percent_decoded(url->path);
    }
    std::erase_if(*locations, [&](const std::string& location) {
      if (!is_remote_location(location) || m_settings.offline) return is_remote_location(location);
      const std::optional<Url> url = Url::parse(location);
      const Strings& trusted = m_settings.trusted_hosts;
      if (url && url->is_http() &&
          (url->scheme == "https" || url->is_loopback() || includes(trusted, url->host()) ||
           includes(trusted, url->authority)))
        return false;
      m_complaints.push_back(shown_location(location) +
                             " is no HTTPS address, so pip would not use it either");
      return true;
    });
  }
}

IndexClient::~IndexClient() = default;

IndexClient::Page IndexClient::read_local(const std::string& path) const {
  const DiskView disk;
  for (const std::string& page : {path, join_path(path, "index.html")}) {
    const std::optional<std::string> text = page.ends_with(".html") ? disk.read_text(page) : std::nullopt;
    if (text) return {true, files_on_page(*text, {"file", "", "", replace_all(page, "%", "%25")})};
  }
  if (disk.is_file(path)) return {true, {{.file_name = std::string(file_name(path)), .url = path}}};
  const std::optional<Listing> listing = disk.list(path);
  Page page{listing.has_value()};
  for (const FolderEntry& entry : listing.value_or(Listing())) {
    if (entry.kind == FileKind::file)
      page.files.push_back({.file_name = entry.name, .url = join_path(path, entry.name)});
  }
  return page;
}

const IndexClient::Page& IndexClient::page_at(const std::string& location) const {
  return m_pages.get(location, [&] {
    if (!is_remote_location(location)) return read_local(location);
    // Some indexes answer 403 for a project that they lack, which matters only if another may have it.
    std::vector<int> absent = {404, 410};
    if (m_settings.indexes.size() > 1 && !m_settings.first_index_wins &&
        !location.starts_with(m_settings.indexes.back()))
      absent.push_back(403);
    std::string text;
    const FetchReply reply = m_fetcher->get_text({*Url::parse(location), k_index_formats, "", absent}, text);
    return includes(absent, reply.head.status) ? Page() : Page{true, files_on_page(text, reply.url)};
  });
}

std::vector<ReleaseFile> IndexClient::gather(const std::string& name) const {
  std::vector<ReleaseFile> found;
  if (name.empty() ||
      !std::all_of(name.begin(), name.end(), [](char c) { return is_word_character(c) || c == '-'; }))
    return found;
  for (const std::string& location : m_settings.find_links)
    add_releases_of(name, page_at(location).files, found);
  const bool is_in_folder = !found.empty();
  for (const std::string& index : m_settings.indexes) {
    try {
      const Page& page = page_at(project_page(index, name));
      add_releases_of(name, page.files, found);
      if (page.exists && m_settings.first_index_wins) break;
    } catch (const FetchError& error) {
      // Another index may have a stranger's project of this name, but a folder is the user's own.
      if (!is_in_folder) throw;
      const std::lock_guard lock(m_mutex);
      add_once(m_complaints, error.what());
      break;
    }
  }
  return found;
}

const std::vector<ReleaseFile>& IndexClient::files_of(const std::string& name) const {
  return m_projects.get(name, [&] { return gather(name); });
}

std::string IndexClient::describe_search(const std::string& name) const {
  Strings places;
  for (const std::string& location : m_settings.find_links) places.push_back(shown_location(location));
  for (const std::string& index : m_settings.indexes) {
    const std::string page = project_page(index, name);
    const bool is_absent = files_of(name).empty() && is_remote_location(page) && !page_at(page).exists;
    places.push_back(shown_location(page) + (is_absent ? " (404, not found)" : ""));
  }
  if (!places.empty()) return "looked at " + list_some(places, places.size());
  return m_settings.offline ? "there is no local folder to look at offline; name one with --find-links"
                            : "no index is configured; name one with --index-url";
}

Strings IndexClient::complaints() const {
  const std::lock_guard lock(m_mutex);
  return m_complaints;
}

std::optional<std::string> IndexClient::served_metadata(const ReleaseFile& file) const {
  std::optional<Url> url = file.has_metadata ? Url::parse(file.url) : std::nullopt;
  if (!url) return std::nullopt;
  url->path.insert(before(url->path, "?").size(), ".metadata");
  std::string text;
  // A mirror often copies the promise without the file.
  if (m_fetcher->get_text({*url, "", "", {403, 404}}, text).head.status != 200) return std::nullopt;
  expect_hashes(url->shown(), file.metadata_hashes, text);
  return text;
}

std::shared_ptr<const RemoteFile> IndexClient::remote(const ReleaseFile& file) const {
  return m_remote_files.get(file.url, [&] { return std::make_shared<const RemoteFile>(*m_fetcher, file); });
}

std::shared_ptr<const ByteSource> IndexClient::open(const ReleaseFile& file) const {
  if (file.is_local()) return std::make_shared<MappedSource>(map_release(file.url));
  return remote(file);
}

void IndexClient::download(const ReleaseFile& file, const std::string& path, const Progress& progress) const {
  try {
    FileWriter writer(path);
    uint64_t done = 0;
    const auto take = [&](std::string_view bytes) {
      writer.write(bytes);
      done += bytes.size();
      if (progress) progress(done, file.size.value_or(0));
    };
    if (file.is_local()) {
      const MappedFile local = map_release(file.url);
      expect_hashes(file.url, file.hashes, local.bytes);
      take(local.bytes);
    } else {
      remote(file)->stream(take);
    }
    // Opening them refuses what must not be unpacked.
    const MappedFile whole = map_release(writer.flushed());
    if (file.kind == ReleaseFile::Kind::wheel)
      std::ignore = Wheel(std::make_shared<MappedSource>(whole), file.file_name);
    if (file.kind == ReleaseFile::Kind::source) std::ignore = Sdist(whole, file.file_name);
    writer.commit();
  } catch (const InputError& error) {
    throw FetchError(error.what());
  }
}

}  // namespace stackmend
