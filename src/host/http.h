#pragma once

#include <functional>
#include <map>

#include "base/text.h"

// One HTTP request, made by curl or else by a Python: they bring the system's certificates and proxies.
// The request goes to their standard input, so that no process list shows an address or a password.
namespace stackmend {

struct HttpRoute {
  std::map<std::string, std::string> variables;  // only those about proxies and certificates are passed on
  Strings python_command;                        // reads curl's configuration, and answers as curl would
  std::string proxy;
  std::string certificate_file;       // of the authorities to trust
  std::string certificate_directory;  // the same, as `openssl rehash` lays them out
  std::string client_certificate;
  int timeout_seconds = 15;  // of silence
};

struct HttpRequest {
  std::string url;
  std::string credentials;  // "user:password"; without them, .netrc counts
  std::string accept;       // set for a page, which may then travel compressed
  std::string range;        // "0-99", or "-100" for the last bytes
  bool checks_certificate = true;
};

struct HttpHead {
  int status = 0;
  std::map<std::string, std::string> fields;  // names in lower case

  std::string field(const std::string& name) const { return fields.contains(name) ? fields.at(name) : ""; }
};

struct HttpOutcome {
  enum class Kind {
    answered,
    timed_out,
    broken,    // no connection, or it broke off: another try may work
    hopeless,  // a bad certificate, or nothing to fetch with
  };

  Kind kind = Kind::answered;
  HttpHead head;
  std::string failure;
};

// Follows no redirect. `take` gets the body piece by piece, and ends the transfer by returning false.
HttpOutcome http_get(const HttpRoute& route, const HttpRequest& request,
                     const std::function<bool(const HttpHead&, std::string_view)>& take);

}  // namespace stackmend
