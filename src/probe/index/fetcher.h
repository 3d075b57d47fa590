#pragma once

#include <mutex>

#include "formats/url.h"
#include "host/http.h"
#include "probe/index/index_settings.h"

namespace stackmend {

struct FetchRequest {
  Url url;
  std::string accept;
  std::string range;
  std::vector<int> tolerated;  // statuses to return at once, besides success
};

struct FetchReply {
  HttpHead head;
  Url url;  // after redirects
};

// HTTP as an installer speaks it: credentials for their own host only, redirects, and retries.
class Fetcher {
 public:
  // A piece of a successful answer's body, and where in the file it lies. Another try starts over.
  using Sink = std::function<void(uint64_t offset, std::string_view bytes)>;

  Fetcher(const IndexSettings& settings, const std::map<std::string, std::string>& variables,
          const std::string& python);

  // Throws FetchError with the address and the cause.
  FetchReply get(const FetchRequest& request, const Sink& take) const;
  // The same for a page or another short text.
  FetchReply get_text(const FetchRequest& request, std::string& text) const;

 private:
  HttpOutcome attempt(const Url& url, const FetchRequest& request, const Sink& take) const;
  HttpOutcome persist(const Url& url, const FetchRequest& request, const Sink& take) const;

  HttpRoute m_route;
  int m_retries;
  bool m_is_offline;
  Strings m_trusted_hosts;
  std::map<std::string, std::string> m_logins;  // by origin
  mutable std::mutex m_mutex;
  mutable std::map<std::string, HttpOutcome> m_dead_origins;
};

// What a 206 answer says of its body.
struct ContentRange {
  uint64_t start = 0;
  std::optional<uint64_t> file_size;  // a server need not know it
};

std::optional<ContentRange> content_range_of(const HttpHead& head);

}  // namespace stackmend
