#pragma once

#include <functional>

#include "base/memo.h"
#include "model/release.h"
#include "probe/index/index_settings.h"

namespace stackmend {

class Fetcher;
class RemoteFile;

// Package indexes (PEP 503, 691 and 658) and directories of wheels.
class IndexClient : public ReleaseSource {
 public:
  // Bytes so far, and in all; 0 where that is not known.
  using Progress = std::function<void(uint64_t, uint64_t)>;

  // `python` is the interpreter that fetches where there is no curl. It may be empty.
  IndexClient(IndexSettings settings, const std::map<std::string, std::string>& variables,
              const std::string& python);
  ~IndexClient() override;

  const std::vector<ReleaseFile>& files_of(const std::string& name) const override;
  std::string describe_search(const std::string& name) const override;
  std::optional<std::string> served_metadata(const ReleaseFile& file) const override;
  std::shared_ptr<const ByteSource> open(const ReleaseFile& file) const override;
  Strings complaints() const override;

  // Puts a file of any kind, remote or local, at `path`, whose directory must exist. What the search has
  // fetched is not fetched again. Throws FetchError and leaves no file if it cannot be had or written, if
  // its hash is not the index's, or if it is a wheel that must not be unpacked.
  void download(const ReleaseFile& file, const std::string& path, const Progress& progress = {}) const;

  // With credentials, so never for a report or a command line.
  const IndexSettings& settings() const { return m_settings; }

 private:
  struct Page {
    bool exists = false;
    std::vector<ReleaseFile> files;
    int status = 0;  // by which a server said that there is none
  };

  struct Places {
    Strings find_links;
    Strings indexes;
  };

  bool may_ask(const std::string& location) const;
  Places places_for(const std::string& name) const;
  IndexTraits traits_of(const std::string& index) const;
  void apply_cutoff(const std::string& index, ReleaseFile& file) const;
  std::vector<ReleaseFile> gather(const std::string& name) const;
  Page read_local(const std::string& path) const;
  const Page& page_at(const std::string& location, std::vector<int> absent = {}) const;
  std::string page_address(const std::string& index, const std::string& name) const;
  const Page& page_of(const std::string& index, const std::string& name) const;
  std::shared_ptr<const RemoteFile> remote(const ReleaseFile& file) const;

  IndexSettings m_settings;
  std::unique_ptr<Fetcher> m_fetcher;
  mutable std::mutex m_mutex;
  mutable Strings m_complaints;
  Memo<Page> m_pages;
  Memo<std::vector<ReleaseFile>> m_projects;
  Memo<std::shared_ptr<const RemoteFile>> m_remote_files;
};

}  // namespace stackmend
