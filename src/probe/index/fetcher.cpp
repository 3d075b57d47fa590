#include "probe/index/fetcher.h"

#include <array>
#include <thread>

#include "base/format.h"
#include "knowledge/embedded.h"
#include "model/release.h"

namespace stackmend {
namespace {

bool is_success(int status) { return status == 200 || status == 206; }

bool may_pass(const HttpOutcome& outcome) {
  if (outcome.kind != HttpOutcome::Kind::answered) return outcome.kind != HttpOutcome::Kind::hopeless;
  return includes(std::array{408, 429, 500, 502, 503, 504, 520, 527}, outcome.head.status);
}

std::chrono::milliseconds pause_after(const HttpOutcome& outcome, int tries) {
  constexpr long long k_longest_seconds = 10;
  if (const std::optional<long long> asked = parse_number(outcome.head.field("retry-after")))
    return std::chrono::seconds(std::clamp(*asked, 0LL, k_longest_seconds));
  return std::chrono::milliseconds(125 << std::min(tries, 6));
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

}  // namespace

std::optional<std::pair<uint64_t, uint64_t>> content_range_of(const HttpHead& head) {
  const std::string field = head.field("content-range");
  const std::optional<long long> start = parse_number(before(after(field, " "), "-"));
  const std::optional<long long> size = parse_number(after(field, "/"));
  if (head.status != 206 || !start || !size || start < 0 || size <= start) return std::nullopt;
  return std::pair<uint64_t, uint64_t>(*start, *size);
}

Fetcher::Fetcher(const IndexSettings& settings, const std::map<std::string, std::string>& variables,
                 const std::string& python)
    : m_route{variables,
              python_fetch_command(python),
              settings.proxy,
              settings.certificates,
              settings.client_certificate,
              settings.timeout_seconds},
      m_retries(settings.retries),
      m_is_offline(settings.offline) {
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
  return http_get(m_route, {url.text(), credentials, request.accept, request.range},
                  [&](const HttpHead& head, std::string_view bytes) {
                    if (!is_success(head.status)) return false;
                    if (!offset)
                      offset = content_range_of(head).value_or(std::pair<uint64_t, uint64_t>()).first;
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
    if (!may_pass(outcome)) return outcome;
    // Waiting out a silent server is costly, so it gets one more chance and not several.
    if (tries <= (outcome.kind == HttpOutcome::Kind::timed_out ? std::min(m_retries, 1) : m_retries)) {
      std::this_thread::sleep_for(pause_after(outcome, tries));
      continue;
    }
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
