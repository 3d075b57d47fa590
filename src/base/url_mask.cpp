#include "base/url_mask.h"

namespace stackmend {
namespace {

constexpr std::string_view k_url_spaces = " \t\r\n\v\f";
constexpr size_t k_no_place = std::string_view::npos;

// Nobody can have a secret in a path that starts so.
constexpr std::string_view k_public_places[] = {"conda.anaconda.org/conda-forge/",
                                                "conda.anaconda.org/nvidia/",
                                                "conda.anaconda.org/pytorch/",
                                                "data.pyg.org/whl/",
                                                "download.pytorch.org/libtorch/",
                                                "download.pytorch.org/whl/",
                                                "files.pythonhosted.org/packages/",
                                                "pypi.org/project/",
                                                "pypi.org/simple/",
                                                "repo.anaconda.com/pkgs/",
                                                "storage.googleapis.com/jax-releases/"};

bool consists_of_words_and(std::string_view text, std::string_view others) {
  return std::ranges::all_of(text, [&](char c) { return is_word_character(c) || contains(others, {&c, 1}); });
}

// A stretch of a URL that may be its host and port.
struct HostCandidate {
  size_t start = 0;
  bool has_port = false;
  bool is_qualified = false;  // a domain or an IP address, which a password's piece seldom is
  bool has_path = false;
};

std::string_view authority_at(std::string_view address) {
  return address.substr(0, address.find_first_of("/?#@"));
}

std::optional<HostCandidate> host_candidate_at(std::string_view address, size_t start) {
  constexpr size_t k_longest_port = 5;
  const std::string_view authority = authority_at(address.substr(start));
  const std::string_view rest = address.substr(start + authority.size());
  const bool is_ipv6 = authority.starts_with('[') && contains(authority, "]");
  const std::string_view name = is_ipv6 ? before(authority.substr(1), "]") : before(authority, ":");
  const std::string_view port = authority.substr(name.size() + (is_ipv6 ? 2 : 0));
  const bool is_port = port.starts_with(':') && port.size() > 1 && port.size() <= k_longest_port + 1 &&
                       std::ranges::all_of(port.substr(1), is_digit);
  if (rest.starts_with('@') || name.empty() || !consists_of_words_and(name, is_ipv6 ? ":." : ".-") ||
      (!port.empty() && !is_port))
    return std::nullopt;
  const std::string_view domain = name.substr(name.rfind('.') + 1);
  const bool is_domain = contains(name, ".") && domain.size() > 1 && std::ranges::all_of(domain, is_letter);
  const bool is_ipv4 =
      std::ranges::count(name, '.') == 3 && name.find_first_not_of("0123456789.") == k_no_place;
  return HostCandidate{start, is_port, is_domain || is_ipv4 || is_ipv6 || name == "localhost",
                       rest.starts_with('/')};
}

// By the looks of the candidates alone.
std::optional<size_t> likeliest_host(std::string_view address) {
  std::vector<HostCandidate> candidates;
  size_t last_start = 0;
  for (size_t sign = 0; sign != k_no_place;) {
    if (const auto found = host_candidate_at(address, last_start)) candidates.push_back(*found);
    sign = address.find('@', last_start);
    // pip's way to name a revision.
    if (sign != k_no_place && !candidates.empty() && address.substr(0, sign).ends_with(".git") &&
        !contains(address.substr(sign + 1), "@"))
      break;
    if (sign != k_no_place) last_start = sign + 1;
  }
  if (candidates.empty()) return std::nullopt;
  const auto qualified_count = std::ranges::count(candidates, true, &HostCandidate::is_qualified);
  const HostCandidate& last = candidates.back();
  if (last.start == last_start && (candidates.size() == 1 || (last.is_qualified && qualified_count == 1)))
    return last.start;
  // Otherwise the `@` must lie in the path, after a host that `user:123/` cannot be taken for.
  const HostCandidate& first = candidates.front();
  const bool is_plain_host = first.is_qualified && qualified_count == 1 && first.has_path && !first.has_port;
  const bool has_rival = candidates.size() > 1 && (last.has_path || last.has_port);
  return is_plain_host && !has_rival ? std::optional(first.start) : std::nullopt;
}

struct AddressReading {
  size_t host = 0;
  bool is_doubtful = false;
};

// Of what follows `://`.
AddressReading read_address(std::string_view address) {
  const size_t end = std::min(address.find_first_of("/?#"), address.size());
  const size_t by_standard = address.substr(0, end).rfind('@') + 1;
  if (address.starts_with('/') || !contains(address.substr(end), "@")) return {by_standard};
  const std::optional<size_t> likeliest = likeliest_host(address);
  if (likeliest == by_standard) return {by_standard};
  // What is no port, or is followed by a fragment alone, is the start of a password.
  const bool is_cut_short =
      address[end] == '#' || (contains(address.substr(by_standard, end - by_standard), ":") &&
                              !host_candidate_at(address, by_standard));
  if (likeliest && is_cut_short) return {*likeliest};
  return {by_standard, /*is_doubtful=*/true};
}

bool is_repository(std::string_view scheme) {
  return scheme.ends_with("+https") || scheme.ends_with("+http") || scheme.ends_with("+ssh");
}

// A repository's URL may end in `@revision`.
AddressReading read_address(std::string_view scheme, std::string_view address) {
  const AddressReading whole = read_address(address);
  if (!whole.is_doubtful || !is_repository(scheme)) return whole;
  const std::string_view revision = before(address.substr(address.rfind('@') + 1), "#");
  const std::optional<HostCandidate> as_host = host_candidate_at(revision, 0);
  const AddressReading without_revision = read_address(address.substr(0, address.rfind('@')));
  const bool may_be_host =
      as_host && as_host->has_path && (as_host->is_qualified || revision.ends_with(".git"));
  const bool is_revision = !may_be_host && host_candidate_at(address, without_revision.host);
  return is_revision ? without_revision : whole;
}

// Nothing if it is in doubt, or is no host's name.
std::optional<size_t> find_host(std::string_view address, std::string_view scheme = {}) {
  const auto [host, is_doubtful] = read_address(scheme, address);
  return is_doubtful || !host_candidate_at(address, host) ? std::nullopt : std::optional(host);
}

bool is_package_file(std::string_view name) {
  const auto ends_it = [&](std::string_view ending) { return name.ends_with(ending); };
  constexpr std::string_view k_endings[] = {".whl", ".whl.metadata", ".tar.gz", ".tar.bz2", ".conda"};
  return contains(name, "-") && std::ranges::any_of(k_endings, ends_it) &&
         consists_of_words_and(name, ".-+%!");
}

std::string masked_url_path(std::string_view path) {
  std::string kept;
  for (const std::string_view part : split(path.substr(1), '/')) {
    if (is_one_of(part, {"", "simple", "repodata.json"}) || is_package_file(part)) {
      kept.append("/").append(part);
    } else if (!kept.ends_with(k_masked)) {
      kept.append("/").append(k_masked);
    }
  }
  return kept;
}

std::string masked_address(std::string_view address) {
  const std::optional<size_t> host = find_host(address);
  if (!host) return std::string(k_masked);
  address = address.substr(*host, address.find_first_of("?#", *host) - *host);
  const auto holds_it = [&](std::string_view place) { return address.starts_with(place); };
  const bool is_public =
      std::ranges::any_of(k_public_places, holds_it) && consists_of_words_and(address, "/.-+%");
  if (is_public || !contains(address, "/")) return std::string(address);
  return std::string(before(address, "/")) + masked_url_path(address.substr(address.find('/')));
}

// ssh needs the user, and `${NAME}` only says where the secret is.
bool is_harmless_login(std::string_view scheme, std::string_view login) {
  if (scheme.ends_with("ssh") && consists_of_words_and(login, ".-")) return true;
  return std::ranges::all_of(split(login, ':'), [](std::string_view part) {
    return part.starts_with("${") && part.ends_with('}') && consists_of_words_and(part, "${}");
  });
}

// A command needs its path, so only a part that can hardly be a name goes: conda's /t/TOKEN, or a long mix of
// digits and letters. The directory of a package's file is often named after a hash, in lower case.
std::string without_path_tokens(std::string_view address) {
  constexpr size_t k_shortest_token = 12;
  constexpr size_t k_shortest_token_of_one_case = 20;
  const bool names_file = is_package_file(before(address.substr(address.rfind('/') + 1), "#"));
  Strings parts;
  for (const std::string_view part : split(address, '/')) {
    const auto has = [&](char first, char last) {
      return std::ranges::any_of(part, [&](char c) { return c >= first && c <= last; });
    };
    const bool is_long_mix =
        (has('a', 'z') && has('A', 'Z')) || (!names_file && part.size() >= k_shortest_token_of_one_case);
    const bool is_random = is_long_mix && has('0', '9') && std::ranges::all_of(part, is_word_character);
    const bool is_token =
        !parts.empty() && part.size() >= k_shortest_token && (is_random || parts.back() == "t");
    parts.emplace_back(is_token ? k_masked : part);
  }
  return join(parts, "/");
}

std::string address_without_login(std::string_view scheme, std::string_view address) {
  const std::optional<size_t> host = find_host(address, scheme);
  // Where the host is in doubt, the command stays safe and loses its use.
  if (!host) return std::string(k_masked);
  const bool keeps_login = *host > 0 && is_harmless_login(scheme, address.substr(0, *host - 1));
  std::string kept(address.substr(keeps_login ? 0 : *host));
  if (const size_t query = kept.find('?'); query < kept.find('#')) kept.erase(query, kept.find('#') - query);
  return is_repository(scheme) ? kept : without_path_tokens(kept);
}

// Without the punctuation of the sentence, list or JSON around it.
std::string_view address_up_to(std::string_view text, size_t end) {
  text = text.substr(0, end);
  return text.substr(0, text.find_last_not_of(".,;:)]}>\"'`") + 1);
}

// At a space, or before the next item of a list.
size_t end_of_address(std::string_view text, size_t from) {
  for (; from < text.size() && !is_space(text[from]); ++from) {
    const std::string_view rest = text.substr(from);
    if (is_one_of(rest.substr(0, 2), {"\",", "\"]", "\"}", "',"}) ||
        is_one_of(rest.substr(0, 5), {",http", ";http"}))
      break;
  }
  return from;
}

// The address at the start of the text.
std::string_view address_at(std::string_view text) {
  constexpr size_t k_longest_login = 512;
  const size_t end = end_of_address(text, 0);
  const std::string_view address = address_up_to(text, end);
  if (address.empty() || address == k_masked) return address;
  // What ended it may have been a part of the password, and even a space may unless a host came before.
  const std::optional<size_t> start = find_host(address);
  const std::optional<HostCandidate> host = start ? host_candidate_at(address, *start) : std::nullopt;
  const bool is_whole = host && (host->is_qualified || host->has_path);
  const std::string_view following = before(text.substr(end, k_longest_login), "://");
  const size_t sign =
      following.substr(0, following.find_first_of(is_whole ? k_url_spaces : "\t\n")).rfind('@');
  return sign == k_no_place ? address : address_up_to(text, end_of_address(text, end + sign));
}

template <typename Change>
std::string change_addresses(std::string_view text, const Change& change) {
  std::string result;
  for (size_t mark = 0; (mark = text.find(":/")) != k_no_place;) {
    const std::string_view scheme = text.substr(0, mark);
    const bool has_two_slashes = text.substr(mark).starts_with("://");
    const size_t start = mark + (has_two_slashes ? 3 : 2);
    result += text.substr(0, start);
    text.remove_prefix(start);
    // A URL that was taken for a path has lost a slash. /lib/http:/usr/lib is a list of directories.
    const bool is_flattened = (scheme.ends_with("http") && contains(text, "@")) || scheme.ends_with("https");
    if (!has_two_slashes && !is_flattened) continue;
    // file:///folder is a path like any other.
    const std::string_view address =
        text.starts_with('/') && scheme.ends_with("file") ? "" : address_at(text);
    if (!address.empty()) result += change(scheme, address);
    text.remove_prefix(address.size());
  }
  return result.append(text);
}

// urllib3, and so pip and conda, name a request that failed by its path alone.
std::string mask_request_paths(std::string text) {
  for (const std::string_view lead : {"with url: /", ")': /"}) {
    for (size_t at = 0; (at = text.find(lead, at)) != k_no_place;) {
      at += lead.size() - 1;
      const std::string_view rest = std::string_view(text).substr(at);
      const std::string_view path = address_up_to(rest, rest.find_first_of(k_url_spaces));
      const std::string kept = masked_url_path(before(path, "?"));
      text.replace(at, path.size(), kept);
    }
  }
  return text;
}

}  // namespace

Login find_login(std::string_view text) {
  const size_t mark = text.find("://");
  if (mark == k_no_place) return {};
  const auto [host, is_doubtful] = read_address(text.substr(0, mark), text.substr(mark + 3));
  return {mark + 3, host == 0 ? 0 : host - 1, is_doubtful};
}

std::string without_credentials(std::string_view text) {
  const Login login = find_login(text);
  return login.length == 0 ? std::string(text) : std::string(text).erase(login.start, login.length + 1);
}

std::string shown_without_credentials(std::string_view text) {
  const Login login = find_login(text);
  return login.is_doubtful ? std::string(text.substr(0, login.start)).append(k_masked)
                           : without_credentials(text);
}

std::string mask_urls(std::string_view text) {
  return mask_request_paths(change_addresses(
      text, [](std::string_view, std::string_view address) { return masked_address(address); }));
}

std::string without_logins(std::string_view text) { return change_addresses(text, address_without_login); }

}  // namespace stackmend
