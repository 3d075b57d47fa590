#pragma once

#include "base/url_mask.h"

namespace stackmend {

// An absolute URL without its fragment (RFC 3986).
struct Url {
  std::string scheme;        // in lower case
  std::string credentials;   // "user:password", decoded
  std::string authority;     // the host and any port, in lower case
  std::string path;          // with the query
  bool is_doubtful = false;  // as in Login: not even the host may be shown

  static std::optional<Url> parse(std::string_view text);
  // Where a link on this page leads.
  std::optional<Url> resolve(std::string_view link) const;

  std::string host() const;
  bool is_http() const { return is_one_of(scheme, {"http", "https"}); }
  bool is_loopback() const;
  std::string origin() const { return scheme + "://" + authority; }
  // Without credentials.
  std::string text() const { return origin() + path; }
  // Whether pip's `trusted-host` names it: "host" stands for any port, and "host:port" for one.
  bool is_among(const Strings& hosts) const;
  // For a message: without the parts that may be a token.
  std::string shown() const;
};

std::string percent_decoded(std::string_view text);
std::string file_url(std::string_view path);

}  // namespace stackmend
