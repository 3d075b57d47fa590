#pragma once

#include "host/scratch_directory.h"
#include "model/release.h"
#include "probe/index/fetcher.h"

namespace stackmend {

// A file on a server, read by HTTP ranges. What was fetched is kept, also for the download.
class RemoteFile : public ByteSource {
 public:
  using Consumer = std::function<void(std::string_view)>;

  RemoteFile(const Fetcher& fetcher, ReleaseFile file);

  uint64_t size() const override;
  MappedFile read(uint64_t offset, uint64_t length, uint64_t useful_end) const override;
  // Hands over the whole file in order. Throws FetchError at the end if it is not what the index promised.
  void stream(const Consumer& take) const;

 private:
  class Collector;

  // All of these expect the mutex to be held.
  void learn_size() const;
  bool fetch(const std::string& range, std::vector<int> tolerated = {}) const;
  void fetch_gaps(uint64_t start, uint64_t end) const;
  void stream_gap(uint64_t start, std::optional<uint64_t> end, const Consumer& take) const;
  std::optional<MappedFile> kept(uint64_t offset, uint64_t length) const;
  uint64_t kept_size() const;
  void verify_if_whole() const;

  const Fetcher& m_fetcher;
  ReleaseFile m_file;
  Url m_url;
  mutable std::mutex m_mutex;
  mutable std::optional<uint64_t> m_size;
  mutable std::map<uint64_t, MappedFile> m_parts;  // by offset; they do not overlap
  mutable std::unique_ptr<ScratchDirectory> m_scratch;
  mutable size_t m_requests = 0;
};

// Throws FetchError unless the bytes have the strongest of the expected hashes, or none is expected.
void expect_hashes(const std::string& what, const Hashes& expected, std::string_view bytes);

}  // namespace stackmend
