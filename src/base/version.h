#pragma once

#include <compare>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace stackmend {

// A version in PEP 440's grammar and order, which also fits plain dotted numbers such as a driver's.
class Version {
 public:
  static std::optional<Version> parse(std::string_view text);

  const std::string& text() const { return m_text; }
  const std::vector<long long>& release() const { return m_release; }
  // A number of the release, 0 beyond its end.
  long long part(size_t index) const { return index < m_release.size() ? m_release[index] : 0; }
  long long epoch() const { return m_epoch; }
  bool is_prerelease() const { return m_pre.has_value() || m_dev.has_value(); }
  bool is_postrelease() const { return m_post.has_value(); }
  const std::string& local() const { return m_local; }

  Version without_local() const;
  bool has_same_release(const Version& other) const;
  // 12.4 and 12.4.1 have; 11.4 and 12.4 have not.
  bool has_same_minor(const Version& other) const {
    return part(0) == other.part(0) && part(1) == other.part(1);
  }

  std::strong_ordering operator<=>(const Version& other) const;
  bool operator==(const Version& other) const { return std::is_eq(*this <=> other); }

 private:
  std::strong_ordering compare_release(const Version& other) const;

  std::string m_text;
  long long m_epoch = 0;
  std::vector<long long> m_release;
  std::optional<std::pair<int, long long>> m_pre;  // alpha 0, beta 1, candidate 2; then its number
  std::optional<long long> m_post;
  std::optional<long long> m_dev;
  std::string m_local;
};

}  // namespace stackmend
