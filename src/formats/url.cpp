#include "formats/url.h"

#include <charconv>

#include "base/format.h"
#include "base/path.h"

namespace stackmend {
namespace {

bool starts_with_scheme(std::string_view text) {
  const std::string_view scheme = before(text, ":");
  return !scheme.empty() && scheme.size() < text.size() && is_letter(scheme[0]) &&
         std::all_of(scheme.begin(), scheme.end(), [](char c) { return is_word_character(c) || c == '+'; });
}

// What a request line cannot hold.
std::string percent_encoded(std::string_view path) {
  std::string text;
  for (const char c : path) {
    const auto byte = static_cast<unsigned char>(c);
    text +=
        byte <= ' ' || byte >= 0x7f || c == '"' || c == '\\' ? compose("%{:02X}", byte) : std::string(1, c);
  }
  return text;
}

}  // namespace

std::string file_url(std::string_view path) {
  std::string url = "file://";
  for (const char c : path) {
    const bool is_plain = is_word_character(c) || contains("/.-:", {&c, 1});
    url += is_plain ? std::string(1, c) : compose("%{:02X}", static_cast<unsigned char>(c));
  }
  return url;
}

std::string percent_decoded(std::string_view text) {
  std::string result;
  for (size_t i = 0; i < text.size(); ++i) {
    unsigned char byte = 0;
    const char* digits = text.data() + i + 1;
    const bool is_escape = text[i] == '%' && i + 2 < text.size() &&
                           std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2;
    result += is_escape ? static_cast<char>(byte) : text[i];
    if (is_escape) i += 2;
  }
  return result;
}

std::optional<Url> Url::parse(std::string_view text) {
  text = trim(text);
  if (!starts_with_scheme(text) || !after(text, ":").starts_with("//")) return std::nullopt;
  const auto [start, length, is_doubtful] = find_login(text);
  const std::string_view rest = before(text.substr(start + length + (length > 0 ? 1 : 0)), "#");
  const std::string_view authority = rest.substr(0, rest.find_first_of("/?"));
  Url url{lower(before(text, ":")), percent_decoded(text.substr(start, length)), lower(authority),
          percent_encoded(rest.substr(authority.size())), is_doubtful};
  if (!url.path.starts_with('/')) url.path.insert(0, "/");
  if (percent_encoded(authority) != authority || (url.is_http() && authority.empty())) return std::nullopt;
  return url;
}

std::optional<Url> Url::resolve(std::string_view link) const {
  link = before(trim(link), "#");
  if (starts_with_scheme(link)) return parse(link);
  if (link.starts_with("//")) return parse(compose("{}:{}", scheme, link));
  const std::string_view file = before(link, "?");
  const std::string_view own = before(path, "?");
  std::string target = file.empty() ? std::string(own) : normal_path(join_path(parent_path(own), file));
  if (file.ends_with('/') && !target.ends_with('/')) target += '/';
  return Url{scheme, credentials, authority, percent_encoded(target.append(link.substr(file.size()))),
             is_doubtful};
}

std::string Url::host() const {
  return std::string(authority.starts_with('[') ? before(authority, "]").substr(1) : before(authority, ":"));
}

bool Url::is_among(const Strings& hosts) const {
  return includes(hosts, authority) || includes(hosts, host()) || includes(hosts, "[" + host() + "]");
}

std::string Url::shown() const {
  constexpr size_t k_longest_project = 23;  // tokens are longer
  const std::string masked = is_doubtful ? compose("{}://{}", scheme, k_masked) : mask_urls(text());
  // A project's page keeps its name.
  const std::string_view project = before(after(path, "/simple/"), "/");
  const auto is_normalised = [](char c) { return (c >= 'a' && c <= 'z') || is_digit(c) || c == '-'; };
  const bool is_project_page = path.ends_with(compose("/simple/{}/", project)) &&
                               project.size() <= k_longest_project &&
                               std::ranges::all_of(project, is_normalised);
  return is_project_page ? compose("{} (the page of {})", masked, project) : masked;
}

bool Url::is_loopback() const {
  const std::string name = host();
  return is_one_of(name, {"localhost", "::1"}) ||
         (name.starts_with("127.") && name.find_first_not_of("0123456789.") == std::string::npos);
}

}  // namespace stackmend
