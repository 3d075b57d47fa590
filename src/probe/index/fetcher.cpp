#include "probe/index/fetcher.h"

#include <array>
#include <thread>

#include "base/format.h"
#include "base/path.h"
#include "formats/http_date.h"
#include "host/disk_view.h"
#include "host/stop_request.h"
#include "host/this_process.h"
#include "knowledge/embedded.h"
#include "model/release.h"

namespace stackmend {
namespace {

// Asking again before the time is up would be of no use, and a longer wait looks like a hang.
constexpr std::chrono::minutes k_longest_pause{5};

bool is_success(int status) { return status == 200 || status == 206; }

bool may_pass(const HttpOutcome& outcome) {
  if (outcome.kind != HttpOutcome::Kind::answered) return outcome.kind != HttpOutcome::Kind::hopeless;
  return includes(std::array{408, 429, 500, 502, 503, 504, 520, 527}, outcome.head.status);
}

// Retry-After is a number of seconds or a date. A date counts by the server's own clock, which ours may miss.
std::optional<std::chrono::seconds> asked_pause(const HttpHead& head) {
  using std::chrono::seconds;
  const std::string field = head.field("retry-after");
  if (const std::optional<long long> number = parse_number(field)) return seconds(std::max(*number, 0LL));
  const std::optional<std::chrono::sys_seconds> date = parse_http_date(field);
  if (!date) return std::nullopt;
  const std::chrono::sys_seconds now = std::chrono::floor<seconds>(std::chrono::system_clock::now());
  return std::max(*date - parse_http_date(head.field("date")).value_or(now), seconds(0));
}

// False if the user has asked to stop meanwhile.
bool wait_out(std::chrono::milliseconds pause) {
  constexpr std::chrono::milliseconds k_step{100};
  for (; pause.count() > 0 && !StopRequests::has_come(); pause -= k_step)
    std::this_thread::sleep_for(std::min(pause, k_step));
  return !StopRequests::has_come();
}

std::string meaning_of_status(int status) {
  if (status == 401 || status == 403)
    return "access refused; check the credentials in pip's configuration or in .netrc";
  if (status == 404 || status == 410) return "not found";
  if (status == 407) return "the proxy wants credentials";
  if (status == 429) return "too many requests; try again later";
  return status >= 500 ? "a fault of the server; try again later" : "unexpected";
}

Strings python_fetch_command(const std::string& python) {
  if (python.empty()) return {};
  return {python, "-B", "-E", "-S", "-c", std::string(embedded_file("python/fetch.py"))};
}

HttpRoute route_for(const IndexSettings& settings, const std::map<std::string, std::string>& variables,
                    const std::string& python) {
  HttpRoute route{.variables = variables,
                  .python_command = python_fetch_command(python),
                  .proxy = settings.proxy,
                  .client_certificate = settings.client_certificate,
                  .timeout_seconds = settings.timeout_seconds};
  std::string authorities = settings.certificates;
  // With pip these overrule its own setting, and they may name a directory, which curl itself would not take.
  for (const char* name : {"CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE"}) {
    if (variables.contains(name) && !variables.at(name).empty()) authorities = variables.at(name);
  }
  const bool is_directory =
      !authorities.empty() && DiskView().is_directory(join_path(process_working_directory(), authorities));
  (is_directory ? route.certificate_directory : route.certificate_file) = authorities;
  return route;
}

}  // namespace

std::optional<ContentRange> content_range_of(const HttpHead& head) {
  const std::string field = head.field("content-range");
  const std::optional<long long> start = parse_number(before(after(field, " "), "-"));
  if (head.status != 206 || !start || start < 0) return std::nullopt;
  if (after(field, "/") == "*") return ContentRange{static_cast<uint64_t>(*start)};
  const std::optional<long long> size = parse_number(after(field, "/"));
  if (!size || size <= start) return std::nullopt;
  return ContentRange{static_cast<uint64_t>(*start), static_cast<uint64_t>(*size)};
}

Fetcher::Fetcher(const IndexSettings& settings, const std::map<std::string, std::string>& variables,
                 const std::string& python)
    : m_route(route_for(settings, variables, python)),
      m_retries(settings.retries),
      m_is_offline(settings.offline),
      m_trusted_hosts(settings.trusted_hosts) {
  for (const Strings* addresses : {&settings.indexes, &settings.find_links, &settings.logins}) {
    for (const std::string& address : *addresses) {
      const std::optional<Url> url = Url::parse(address);
      if (url && !url->credentials.empty()) m_logins.emplace(url->origin(), url->credentials);
    }
  }
}

HttpOutcome Fetcher::attempt(const Url& url, const FetchRequest& request, const Sink& take) const {
  const auto login = m_logins.find(url.origin());
  const std::string& credentials =
      url.credentials.empty() && login != m_logins.end() ? login->second : url.credentials;
  std::optional<uint64_t> offset;
  return http_get(m_route,
                  {url.text(), credentials, request.accept, request.range,
                   /*checks_certificate=*/!url.is_among(m_trusted_hosts)},
                  [&](const HttpHead& head, std::string_view bytes) {
                    if (!is_success(head.status)) return false;
                    if (!offset) offset = content_range_of(head).value_or(ContentRange()).start;
                    take(*offset, bytes);
                    *offset += bytes.size();
                    return true;
                  });
}

HttpOutcome Fetcher::persist(const Url& url, const FetchRequest& request, const Sink& take) const {
  if (const std::lock_guard lock(m_mutex); m_dead_origins.contains(url.origin()))
    return m_dead_origins[url.origin()];
  for (int tries = 1;; ++tries) {
    HttpOutcome outcome = attempt(url, request, take);
    if (url.is_doubtful && contains_word(outcome.failure, url.host()))
      outcome.failure = replace_all(outcome.failure, url.host(), k_masked);
    const bool is_tolerated =
        outcome.kind == HttpOutcome::Kind::answered && includes(request.tolerated, outcome.head.status);
    if (is_tolerated || !may_pass(outcome)) return outcome;
    const std::optional<std::chrono::seconds> asked = asked_pause(outcome.head);
    if (asked > k_longest_pause) {
      outcome.failure += compose(" (it asks for a pause of {} s)", asked->count());
      return outcome;
    }
    // Waiting out a silent server is costly, so it gets one more chance and not several.
    const int retries = outcome.kind == HttpOutcome::Kind::timed_out ? std::min(m_retries, 1) : m_retries;
    const std::chrono::milliseconds backoff(125 << std::min(tries, 6));
    if (tries <= retries && wait_out(asked ? *asked : backoff)) continue;
    if (tries > 1) outcome.failure += compose(" (tried {} times)", tries);
    if (const std::lock_guard lock(m_mutex); outcome.head.status == 0) m_dead_origins[url.origin()] = outcome;
    return outcome;
  }
}

FetchReply Fetcher::get(const FetchRequest& request, const Sink& take) const {
  constexpr int k_most_redirects = 10;
  const std::string shown = request.url.shown();
  if (m_is_offline) throw FetchError(shown + " is not local, and --offline is set");
  Url url = request.url;
  for (int redirects = 0; redirects <= k_most_redirects; ++redirects) {
    const HttpOutcome outcome = persist(url, request, take);
    const int status = outcome.head.status;
    if (outcome.kind != HttpOutcome::Kind::answered)
      throw FetchError(compose("{} cannot be fetched: {}", shown, outcome.failure));
    if (is_success(status) || includes(request.tolerated, status)) return {outcome.head, url};
    if (status / 100 != 3 || outcome.head.field("location").empty())
      throw FetchError(
          compose("{} answered {}: {}{}", shown, status, meaning_of_status(status), outcome.failure));
    const std::optional<Url> next = url.resolve(outcome.head.field("location"));
    if (!next || !next->is_http() || (url.scheme == "https" && next->scheme != "https"))
      throw FetchError(shown + " redirects to an address that is not safe to follow");
    url = *next;
  }
  throw FetchError(shown + " redirects without end");
}

FetchReply Fetcher::get_text(const FetchRequest& request, std::string& text) const {
  constexpr size_t k_longest_text = 128 << 20;
  return get(request, [&](uint64_t offset, std::string_view bytes) {
    if (offset + bytes.size() > k_longest_text)
      throw FetchError(compose("{} is too long: over {} MB", request.url.shown(), k_longest_text >> 20));
    text.resize(offset);
    text += bytes;
  });
}

}  // namespace stackmend
