#include "probe/index/remote_file.h"

#include <utility>

#include "base/format.h"
#include "base/hash.h"
#include "host/disk_view.h"
#include "host/file_writer.h"

namespace stackmend {
namespace {

// It holds the directory and the METADATA of most wheels.
constexpr uint64_t k_tail_size = 32 << 10;
constexpr uint64_t k_largest_file = uint64_t{16} << 30;
// Nexus refuses with 404. If the fault is not the range's, the request for the whole file shows it.
const std::vector<int> k_range_refusals = {400, 403, 404, 405, 406, 416, 500, 501};

// Passes on each byte from `next` up to `end` once, however often a server starts over or overshoots.
struct InOrder {
  uint64_t next = 0;
  uint64_t end = k_largest_file;
  const Url& url;

  std::string_view fresh(uint64_t offset, std::string_view bytes) {
    if (offset > next) throw FetchError(url.shown() + " answered with another range than was asked for");
    if (offset + bytes.size() > k_largest_file) throw FetchError(url.shown() + " is of a huge size");
    bytes = bytes.substr(std::min<uint64_t>(next - offset, bytes.size())).substr(0, end - next);
    next += bytes.size();
    return bytes;
  }
};

// Holds a file that comes in pieces to the strongest of the hashes that its index gives.
class HashCheck {
 public:
  explicit HashCheck(const Hashes& expected) : m_expected(strongest_of(expected)) {
    if (m_expected != nullptr) m_hasher.emplace(m_expected->first);
  }

  void add(std::string_view bytes) {
    if (m_hasher) m_hasher->add(bytes);
  }

  void finish(const std::string& what) {
    if (!m_hasher) return;
    const auto& [algorithm, digest] = *m_expected;
    if (const std::string found = m_hasher->finish(); found != digest)
      throw FetchError(compose("{} has the wrong hash: the index gives {} {}, and what came has {}", what,
                               algorithm, digest, found));
  }

 private:
  const Hashes::value_type* m_expected;
  std::optional<Hasher> m_hasher;
};

}  // namespace

void expect_hashes(const std::string& what, const Hashes& expected, std::string_view bytes) {
  HashCheck check(expected);
  check.add(bytes);
  check.finish(what);
}

// An answer's body, in memory while it is small.
class RemoteFile::Collector {
 public:
  explicit Collector(const RemoteFile& owner) : m_owner(owner) {}

  void add(std::string_view bytes) {
    constexpr size_t k_most_in_memory = 2 << 20;
    m_bytes += bytes;
    if (m_bytes.size() < k_most_in_memory) return;
    if (!m_owner.m_scratch) m_owner.m_scratch = std::make_unique<ScratchDirectory>();
    if (m_owner.m_scratch->path().empty()) throw FetchError("no temporary directory can be made; set TMPDIR");
    if (!m_writer) m_writer.emplace(compose("{}/{}", m_owner.m_scratch->path(), m_owner.m_requests));
    m_writer->write(m_bytes);
    m_bytes.clear();
  }

  MappedFile finish() {
    if (!m_writer) return hold_bytes(std::move(m_bytes));
    m_writer->write(m_bytes);
    // The mapping outlives the file's name, so a killed process leaves no wheel behind.
    std::optional<MappedFile> mapped = DiskView().map(m_writer->flushed());
    if (!mapped) throw FetchError("what was fetched cannot be read back from " + m_owner.m_scratch->path());
    return *mapped;
  }

 private:
  const RemoteFile& m_owner;
  std::string m_bytes;
  std::optional<FileWriter> m_writer;
};

RemoteFile::RemoteFile(const Fetcher& fetcher, ReleaseFile file)
    : m_fetcher(fetcher),
      m_file(std::move(file)),
      m_url(Url::parse(m_file.url).value_or(Url())),
      m_size(m_file.size) {
  if (!m_url.is_http()) throw FetchError(m_file.file_name + " has no HTTP address");
}

// False if the server refused with one of the tolerated statuses, or left the file's size open.
bool RemoteFile::fetch(const std::string& range, std::vector<int> tolerated) const {
  ++m_requests;
  Collector body(*this);
  InOrder order{.url = m_url};
  std::optional<uint64_t> start;
  const FetchReply reply =
      m_fetcher.get({m_url, "", range, std::move(tolerated)}, [&](uint64_t offset, std::string_view bytes) {
        if (!start) order.next = *(start = offset);
        body.add(order.fresh(offset, bytes));
      });
  if (!start) return false;
  const auto stated = content_range_of(reply.head);
  if (reply.head.status == 206 && !stated)
    throw FetchError(m_url.shown() + " sent a range without its place");
  // A server that ignores ranges has sent the whole file, and a range that counts from the end ends with it.
  std::optional<uint64_t> known_size = stated ? stated->file_size : order.next;
  if (!known_size) known_size = range.starts_with('-') ? order.next : m_size;
  if (!known_size) return false;
  const uint64_t size = *known_size;
  if (size != m_size.value_or(size) || order.next > size)
    throw FetchError(
        compose("{} has {} bytes, and {} were announced", m_url.shown(), size, m_size.value_or(0)));
  m_size = size;
  std::erase_if(m_parts, [&](const auto& part) {
    return order.next > part.first && part.first + part.second.bytes.size() > *start;
  });
  m_parts[*start] = body.finish();
  verify_if_whole();
  return true;
}

uint64_t RemoteFile::kept_size() const {
  uint64_t total = 0;
  for (const auto& [offset, part] : m_parts) total += part.bytes.size();
  return total;
}

void RemoteFile::verify_if_whole() const {
  if (kept_size() != m_size) return;
  // They are put back only if they are right.
  std::map<uint64_t, MappedFile> parts = std::exchange(m_parts, {});
  HashCheck check(m_file.hashes);
  for (const auto& [offset, part] : parts) check.add(part.bytes);
  check.finish(m_url.shown());
  m_parts = std::move(parts);
}

void RemoteFile::learn_size() const {
  // Some servers refuse only a range that counts from the end.
  if (!m_size && !fetch(compose("-{}", k_tail_size), k_range_refusals) && !fetch("0-0", k_range_refusals))
    fetch("");
}

uint64_t RemoteFile::size() const {
  const std::lock_guard lock(m_mutex);
  learn_size();
  return m_size.value_or(0);
}

std::optional<MappedFile> RemoteFile::kept(uint64_t offset, uint64_t length) const {
  std::string joined;
  for (const auto& [start, part] : m_parts) {
    const uint64_t next = offset + joined.size();
    if (start > next || start + part.bytes.size() <= next) continue;
    const std::string_view bytes = part.bytes.substr(next - start, length - joined.size());
    if (bytes.size() == length) return MappedFile{bytes, part.owner};
    joined += bytes;
  }
  return joined.size() == length ? std::optional(hold_bytes(std::move(joined))) : std::nullopt;
}

void RemoteFile::fetch_gaps(uint64_t start, uint64_t end) const {
  while (start < end) {
    const auto later = m_parts.upper_bound(start);
    const uint64_t covered =
        later == m_parts.begin() ? 0 : std::prev(later)->first + std::prev(later)->second.bytes.size();
    if (covered > start) {
      start = covered;
      continue;
    }
    if (!fetch(compose("{}-{}", start, std::min(end, later == m_parts.end() ? end : later->first) - 1),
               k_range_refusals))
      fetch("");
    if (!kept(start, 1)) throw FetchError(m_url.shown() + " answered with another range than was asked for");
  }
}

MappedFile RemoteFile::read(uint64_t offset, uint64_t length, uint64_t useful_end) const {
  constexpr uint64_t k_first_read_ahead = 4 << 10;
  constexpr size_t k_most_requests = 24;
  const std::lock_guard lock(m_mutex);
  learn_size();
  const uint64_t size = m_size.value_or(0);
  offset = std::min(offset, size);
  length = std::min(length, size - offset);
  if (std::optional<MappedFile> known = kept(offset, length)) return *known;
  if (m_parts.empty() && offset + k_tail_size >= size) {
    fetch_gaps(size - std::min(size, k_tail_size), size);
  } else if (m_requests >= k_most_requests) {
    // By now the round trips cost more than the bytes.
    fetch_gaps(0, size);
  } else {
    const uint64_t ahead = std::min(useful_end, offset + (k_first_read_ahead << m_requests));
    fetch_gaps(offset, std::clamp(ahead, offset + length, size));
  }
  if (std::optional<MappedFile> fetched = kept(offset, length)) return *fetched;
  throw FetchError(m_url.shown() + " answered with another range than was asked for");
}

void RemoteFile::stream_gap(uint64_t start, std::optional<uint64_t> end, const Consumer& take) const {
  InOrder order{start, end.value_or(k_largest_file), m_url};
  const std::string range = start == 0 && end == m_size ? "" : compose("{}-{}", start, order.end - 1);
  m_fetcher.get({m_url, "", range},
                [&](uint64_t offset, std::string_view bytes) { take(order.fresh(offset, bytes)); });
  if (end && order.next != *end) throw FetchError(m_url.shown() + " is shorter than was announced");
}

void RemoteFile::stream(const Consumer& take) const {
  const std::lock_guard lock(m_mutex);
  HashCheck check(m_file.hashes);
  const Consumer pass_on = [&](std::string_view bytes) {
    check.add(bytes);
    take(bytes);
  };
  uint64_t next = 0;
  // A few scraps are not worth a request for each gap between them.
  if (2 * kept_size() > m_size.value_or(UINT64_MAX)) {
    for (const auto& [start, part] : m_parts) {
      if (start > next) stream_gap(next, start, pass_on);
      pass_on(part.bytes);
      next = start + part.bytes.size();
    }
  }
  if (next != m_size) stream_gap(next, m_size, pass_on);
  check.finish(m_url.shown());
}

}  // namespace stackmend
