#include "cli/repair/wheel_download.h"

#include "base/format.h"
#include "base/path.h"
#include "cli/repair/repair_dialogue.h"
#include "formats/url.h"
#include "host/scratch_folder.h"
#include "host/this_process.h"
#include "repair/repair_error.h"
#include "report/repair_report.h"

namespace stackmend {
namespace {

void download_with_progress(const IndexClient& releases, const ReleaseFile& file, const std::string& path) {
  tell_progress(compose("{} {}{}", file.is_local() ? "copying" : "downloading", file.file_name,
                        file.size ? compose(" ({})", size_in_words(*file.size)) : ""));
  // Into a log goes a line for each quarter of a large file.
  constexpr uint64_t k_large_download = 50'000'000;
  const bool is_terminal = terminal_of(Stream::error).columns > 0;
  uint64_t shown = 0;
  releases.download(file, path, [&](uint64_t done, uint64_t total) {
    if (total == 0 || (!is_terminal && total < k_large_download)) return;
    const uint64_t percent = is_terminal ? done * 100 / total : done * 4 / total * 25;
    if (percent == std::exchange(shown, percent)) return;
    write_to(Stream::error,
             compose("  {:3}% of {}{}", percent, size_in_words(total), is_terminal ? "\r" : "\n"));
  });
  if (is_terminal && shown > 0) write_to(Stream::error, std::string(24, ' ') + "\r");
}

// pip hands its index on to a child on the command line, so the credentials go into a private netrc file.
ProcessVariables index_variables(const IndexSettings& settings, const ScratchFolder& secrets) {
  std::string netrc;
  const auto without_logins = [&](const Strings& addresses) {
    Strings plain;
    for (const std::string& address : addresses) {
      const std::optional<Url> url = Url::parse(address);
      if (settings.offline && url && url->is_http()) continue;
      plain.push_back(url ? without_credentials(address) : file_url(address));
      if (!url || url->credentials.empty()) continue;
      const auto word = [](std::string_view text) {
        return replace_all(replace_all(text, "\\", "\\\\"), "\"", "\\\"");
      };
      netrc += compose("machine {} login \"{}\" password \"{}\"\n", url->host(),
                       word(before(url->credentials, ":")), word(after(url->credentials, ":")));
    }
    return plain;
  };
  const Strings indexes = without_logins(settings.indexes);
  const Strings links = without_logins(settings.find_links);
  const std::string others = indexes.empty() ? "" : join({indexes.begin() + 1, indexes.end()}, " ");
  ProcessVariables variables = {{"PIP_INDEX_URL", indexes.empty() ? "" : indexes.front()},
                                {"UV_INDEX_URL", indexes.empty() ? "" : indexes.front()},
                                {"PIP_EXTRA_INDEX_URL", others},
                                {"UV_EXTRA_INDEX_URL", others},
                                {"PIP_FIND_LINKS", join(links, " ")},
                                {"UV_FIND_LINKS", join(links, ",")},
                                {"PIP_NO_INDEX", indexes.empty() ? "1" : ""},
                                {"UV_OFFLINE", indexes.empty() ? "1" : ""},
                                {"PIP_CERT", settings.certificates},
                                {"SSL_CERT_FILE", settings.certificates},
                                {"PIP_CLIENT_CERT", settings.client_certificate},
                                {"SSL_CLIENT_CERT", settings.client_certificate},
                                {"https_proxy", settings.proxy},
                                {"http_proxy", settings.proxy}};
  if (!netrc.empty() && secrets.write("netrc", netrc)) variables["NETRC"] = secrets.path() + "/netrc";
  std::erase_if(variables, [](const auto& each) { return each.second.empty(); });
  return variables;
}

}  // namespace

void download_wheels(const std::vector<PackageChange>& changes, const IndexClient& releases,
                     const WheelTool& tool, const Journal& journal) {
  uint64_t needed = 0;
  for (const PackageChange& change : changes) needed += change.file.size.value_or(0);
  if (const uint64_t room = free_bytes(journal.environment()); room < needed) {
    throw RepairError(compose("No space left on the disk of {}: the download takes {}, and {} are free",
                              journal.environment(), size_in_words(needed), size_in_words(room)));
  }
  make_folders(journal.downloads());
  for (const PackageChange& change : changes) {
    if (change.kind == PackageChange::Kind::remove) continue;
    const std::string path = join_path(journal.downloads(), change.file.file_name);
    download_with_progress(releases, change.file, path);
    if (change.file.kind != ReleaseFile::Kind::source) continue;
    tell_progress(compose("building {} with {}", change.name, tool.name()));
    const ScratchFolder secrets;
    tool.build(path, journal.downloads(), journal.scratch(), index_variables(releases.settings(), secrets));
    remove_file(path);
  }
}

}  // namespace stackmend
