#include "probe/index/index_client.h"

#include "base/format.h"
#include "base/path.h"
#include "formats/index_page.h"
#include "formats/sdist.h"
#include "formats/wheel.h"
#include "formats/wheel_tags.h"
#include "host/disk_view.h"
#include "host/file_writer.h"
#include "knowledge/table.h"
#include "probe/index/remote_file.h"

namespace stackmend {
namespace {

constexpr const char* k_index_formats =
    "application/vnd.pypi.simple.v1+json, application/vnd.pypi.simple.v1+html; q=0.1, text/html; q=0.01";

bool is_remote_location(const std::string& location) {
  return contains(location, "://") && !lower(location).starts_with("file:");
}

std::string local_path_of(const std::string& location) {
  const std::optional<Url> url = Url::parse(location);
  return url ? percent_decoded(url->path) : location;
}

std::string shown_location(const std::string& location) {
  const std::optional<Url> url = Url::parse(location);
  return url ? url->shown() : shown_without_credentials(location);
}

std::vector<ReleaseFile> files_on_page(std::string_view text, const Url& page) {
  std::optional<std::vector<IndexLink>> links = parse_index_page(text, page);
  if (!links) throw FetchError(page.shown() + " is not an index page that can be read");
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
                     .upload_time = link.upload_time,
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
  for (Strings* locations : {&m_settings.indexes, &m_settings.find_links})
    std::erase_if(*locations, [&](const std::string& location) { return !may_ask(location); });
}

bool IndexClient::may_ask(const std::string& location) const {
  if (!is_remote_location(location)) return !location.empty();
  if (m_settings.offline) return false;
  const std::optional<Url> url = Url::parse(location);
  const Strings& trusted = m_settings.trusted_hosts;
  if (url && url->is_http() && (url->scheme == "https" || url->is_loopback() || url->is_among(trusted)))
    return true;
  const std::lock_guard lock(m_mutex);
  add_once(m_complaints,
           shown_location(location) + " is not an HTTPS address, so pip would not use it either");
  return false;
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
  for (const DirectoryEntry& entry : listing.value_or(Listing())) {
    if (entry.kind == FileKind::file)
      page.files.push_back({.file_name = entry.name, .url = join_path(path, entry.name)});
  }
  return page;
}

const IndexClient::Page& IndexClient::page_at(const std::string& location, std::vector<int> absent) const {
  return m_pages.get(location, [&] {
    if (!is_remote_location(location)) return read_local(local_path_of(location));
    absent.insert(absent.end(), {404, 410});
    std::vector<int> tolerated = absent;
    tolerated.push_back(403);
    const Url url = *Url::parse(location);
    std::string text;
    const FetchReply reply = m_fetcher->get_text({url, k_index_formats, "", tolerated}, text);
    if (includes(absent, reply.head.status)) return Page{.status = reply.head.status};
    if (reply.head.status == 403)
      throw FetchError(url.shown() +
                       " answered 403: either it lacks this project, or it refuses these credentials");
    return Page{true, files_on_page(text, reply.url)};
  });
}

IndexTraits IndexClient::traits_of(const std::string& index) const {
  const auto found = m_settings.traits.find(index);
  return found == m_settings.traits.end() ? IndexTraits() : found->second;
}

std::string IndexClient::page_address(const std::string& index, const std::string& name) const {
  if (traits_of(index).is_flat) return index;
  return index + (index.ends_with('/') ? "" : "/") + name + "/";
}

const IndexClient::Page& IndexClient::page_of(const std::string& index, const std::string& name) const {
  std::vector<int> absent = traits_of(index).absent_statuses;
  // Some indexes answer 403 for a project that they lack. pip goes on to the others whatever the cause.
  const std::optional<Url> url = Url::parse(index);
  const Strings& known = embedded_table("installers.toml").list("hosts_that_forbid_the_absent");
  const bool is_one_of_several = m_settings.strategy != IndexSettings::Strategy::first_index &&
                                 includes(m_settings.indexes, index) && index != m_settings.indexes.back();
  if (is_one_of_several || (url && includes(known, url->host()))) absent.push_back(403);
  return page_at(page_address(index, name), std::move(absent));
}

IndexClient::Places IndexClient::places_for(const std::string& name) const {
  const auto only = [&](const std::string& index) { return may_ask(index) ? Strings{index} : Strings(); };
  if (const auto tied = m_settings.tied_indexes.find(name); tied != m_settings.tied_indexes.end())
    return {.indexes = only(tied->second)};
  const auto locked = m_settings.locked_indexes.find(name);
  return {m_settings.find_links,
          locked == m_settings.locked_indexes.end() ? m_settings.indexes : only(locked->second)};
}

// As with uv, a file whose time the index does not give counts as too new. Directories have no such times.
void IndexClient::apply_cutoff(const std::string& index, ReleaseFile& file) const {
  const IndexTraits traits = traits_of(index);
  std::optional<UploadCutoff> cutoff = traits.cutoff ? traits.cutoff : m_settings.cutoff;
  if (const auto own = m_settings.package_cutoffs.find(file.name); own != m_settings.package_cutoffs.end())
    cutoff = own->second;
  if (!cutoff || !cutoff->time || traits.is_flat) return;
  if (!file.upload_time) cutoff->rule.statement += ", and the index gives no time of upload";
  if (!file.upload_time || file.upload_time >= cutoff->time) file.too_new_for = cutoff->rule;
}

std::vector<ReleaseFile> IndexClient::gather(const std::string& name) const {
  using Strategy = IndexSettings::Strategy;
  std::vector<ReleaseFile> found;
  if (name.empty() ||
      !std::all_of(name.begin(), name.end(), [](char c) { return is_word_character(c) || c == '-'; }))
    return found;
  const Places places = places_for(name);
  for (const std::string& location : places.find_links) add_releases_of(name, page_at(location).files, found);
  const bool is_in_directory = !found.empty();
  for (size_t position = 0; position < places.indexes.size(); ++position) {
    const std::string& index = places.indexes[position];
    try {
      const Page& page = page_of(index, name);
      const size_t known = found.size();
      add_releases_of(name, page.files, found);
      for (size_t i = known; i < found.size(); ++i) {
        apply_cutoff(index, found[i]);
        if (m_settings.strategy == Strategy::unsafe_first_match) found[i].precedence = position;
      }
      const bool has_project = traits_of(index).is_flat ? found.size() > known : page.exists;
      if (has_project && m_settings.strategy == Strategy::first_index) break;
    } catch (const FetchError& error) {
      // Another index may have a stranger's project of this name, but a directory is the user's own.
      if (!is_in_directory) throw;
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
  const Places places = places_for(name);
  Strings shown;
  for (const std::string& location : places.find_links) shown.push_back(shown_location(location));
  for (const std::string& index : places.indexes) {
    const int status = files_of(name).empty() ? page_of(index, name).status : 0;
    shown.push_back(shown_location(page_address(index, name)) +
                    (status != 0 ? compose(" ({}, not found)", status) : ""));
    if (m_settings.strategy == IndexSettings::Strategy::first_index && files_of(name).empty() &&
        !traits_of(index).is_flat && page_of(index, name).exists)
      break;
  }
  if (!shown.empty()) return "looked at " + list_some(shown, shown.size());
  if (m_settings.tied_indexes.contains(name)) return "its own index was not asked";
  return m_settings.offline ? "there is no local directory to look at offline; name one with --find-links"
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
