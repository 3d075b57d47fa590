#include "host/http.h"

#include <array>

#include "base/format.h"
#include "host/streamed_child.h"

namespace stackmend {
namespace {

using HttpSink = std::function<bool(const HttpHead&, std::string_view)>;

// Splits what `curl --include` writes into the head and the body.
class ResponseReader {
 public:
  explicit ResponseReader(const HttpSink& take) : m_take(take) {}

  bool feed(std::string_view bytes) {
    constexpr size_t k_largest_head = 1 << 20;
    if (head.status != 0) return m_take(head, bytes);
    m_pending += bytes;
    for (size_t end = 0; (end = m_pending.find("\r\n\r\n")) != std::string::npos;) {
      read_head(std::string_view(m_pending).substr(0, end));
      m_pending.erase(0, end + 4);
      if (head.status != 0) return m_take(head, m_pending);
    }
    return m_pending.size() < k_largest_head;
  }

  HttpHead head;

 private:
  void read_head(std::string_view text) {
    const long long status = parse_number(after(text, " ").substr(0, 3)).value_or(0);
    if (status < 200) return;  // an interim answer
    head.status = static_cast<int>(status);
    for (const std::string_view line : split_lines(after(text, "\n")))
      head.fields[lower(before(line, ":"))] = trim(after(line, ":"));
  }

  const HttpSink& m_take;
  std::string m_pending;
};

std::string curl_configuration(const HttpRoute& route, const HttpRequest& request) {
  std::string text;
  const auto set = [&](std::string_view option, const std::string& value) {
    std::string quoted = replace_all(replace_all(value, "\\", "\\\\"), "\"", "\\\"");
    std::erase_if(quoted, [](char c) { return c == '\n' || c == '\r' || c == '\0'; });
    if (!quoted.empty()) text += compose("{} = \"{}\"\n", option, quoted);
  };
  set("url", request.url);
  set("user-agent", "stackmend/" STACKMEND_VERSION);
  // Without a colon curl would ask for a password.
  const bool is_token = !request.credentials.empty() && !contains(request.credentials, ":");
  set("user", request.credentials + (is_token ? ":" : ""));
  if (request.credentials.empty()) text += "netrc-optional\n";
  if (request.credentials.empty() && route.variables.contains("NETRC"))
    set("netrc-file", route.variables.at("NETRC"));
  set("header", request.accept.empty() ? "" : "Accept: " + request.accept);
  if (!request.accept.empty()) text += "compressed\n";
  set("range", request.range);
  set("proxy", route.proxy);
  if (request.checks_certificate) {
    set("cacert", route.certificate_file);
    set("capath", route.certificate_directory);
  } else {
    text += "insecure\n";
  }
  set("cert", route.client_certificate);
  return text;
}

// The library path of a broken machine can kill curl itself.
std::map<std::string, std::string> variables_for_fetching(std::map<std::string, std::string> variables) {
  // curl reads only the lower-case form of this one, and pip reads both.
  if (variables.contains("HTTP_PROXY")) variables.try_emplace("http_proxy", variables["HTTP_PROXY"]);
  std::erase_if(variables, [](const auto& each) {
    return !lower(each.first).ends_with("_proxy") &&
           !is_one_of(each.first, {"PATH", "HOME", "SSL_CERT_FILE", "SSL_CERT_DIR", "SYSTEMROOT"});
  });
  return variables;
}

// curl's exit statuses, which the Python follows.
bool is_unusable_fetcher(const ChildEnd& end) {
  return end.kind == ChildEnd::Kind::not_started ||
         (end.kind == ChildEnd::Kind::exited && includes(std::array{1, 2, 4, 126, 127}, end.number));
}

bool is_certificate_failure(const ChildEnd& end) {
  return end.kind == ChildEnd::Kind::exited && includes(std::array{51, 58, 60, 77}, end.number);
}

std::string complaint_of(const ChildResult& result) {
  std::string_view line = trim(before(result.errors, "\n"));
  if (line.starts_with("curl: (")) line = after(line, ") ");
  // It may quote the address of a proxy, with its password.
  if (contains(line, "@")) return "the address of the proxy or of the index cannot be used";
  return line.empty() ? "the transfer " + result.end.describe() : std::string(line);
}

}  // namespace

HttpOutcome http_get(const HttpRoute& route, const HttpRequest& request, const HttpSink& take) {
  using Kind = HttpOutcome::Kind;
  const Strings curl = {"curl",        "--disable",
                        "--silent",    "--show-error",
                        "--include",   "--globoff",
                        "--no-buffer", "--proto",
                        "=http,https", "--suppress-connect-headers",
                        "--config",    "-"};
  for (const Strings* command : {&curl, &route.python_command}) {
    ResponseReader reader(take);
    const ChildResult result = stream_child({.arguments = *command,
                                             .variables = variables_for_fetching(route.variables),
                                             .time_limit = std::chrono::seconds(route.timeout_seconds)},
                                            curl_configuration(route, request),
                                            [&](std::string_view bytes) { return reader.feed(bytes); });
    const bool has_head = reader.head.status != 0;
    if (!has_head && is_unusable_fetcher(result.end)) continue;
    if (result.end.kind == ChildEnd::Kind::timed_out)
      return {Kind::timed_out, reader.head,
              compose("timed out after {} s of silence", route.timeout_seconds)};
    if (result.end.succeeded() || result.truncated)
      return has_head ? HttpOutcome{Kind::answered, reader.head}
                      : HttpOutcome{Kind::broken, {}, "no HTTP answer came"};
    if (!is_certificate_failure(result.end)) return {Kind::broken, reader.head, complaint_of(result)};
    return {Kind::hopeless,
            {},
            complaint_of(result) + "; name the certificate authority with `pip config set global.cert FILE`"};
  }
  return {
      Kind::hopeless, {}, "there is neither a working curl nor a working Python to fetch with; install curl"};
}

}  // namespace stackmend
