#include "solve/repair/release_shelf.h"

#include "base/format.h"
#include "formats/requirement.h"

namespace stackmend::solve {

bool ReleaseShelf::takes_this_python(const std::string& requires_python) const {
  // Where the micro version is not known, ">=3.9.1" must not turn 3.9 away.
  const std::optional<Version>& python = sources.wheels.python;
  return !python || meets_specifier(python->text() + (python->release().size() > 2 ? "" : ".99"),
                                    requires_python) != false;
}

std::vector<Offer> ReleaseShelf::gather_offers(const std::string& key) const {
  // Not yanked, then the best fit, then at hand.
  using Merit = std::tuple<bool, long long, bool>;
  std::map<Version, std::pair<Merit, const ReleaseFile*>> best;
  for (const ReleaseFile& file : sources.releases.files_of(key)) {
    const std::optional<Version> version = Version::parse(file.version);
    const std::optional<WheelName> wheel = parse_wheel_name(file.file_name);
    const std::optional<long long> fit = wheel ? wheel_fit(*wheel, sources.wheels) : -1;
    if (!version || !fit || !takes_this_python(file.requires_python)) continue;
    const Merit merit(!file.is_yanked, *fit, file.is_local());
    auto& [known_merit, known] = best[*version];
    if (known != nullptr && known_merit >= merit) continue;
    known_merit = merit;
    known = &file;
  }
  std::vector<Offer> offers;
  offers.reserve(best.size());
  for (const auto& [version, choice] : best) offers.push_back({version, *choice.second});
  return offers;
}

const std::vector<Offer>& ReleaseShelf::offers_of(const std::string& key) const {
  return m_offers.get(key, [&] {
    std::vector<Offer> offers;
    tell("the releases of " + key);
    attempt(key, [&] { offers = gather_offers(key); });
    return offers;
  });
}

bool ReleaseShelf::is_excluded(const std::string& name, const std::string& version) const {
  return std::any_of(sources.excluded.begin(), sources.excluded.end(), [&](const std::string& each) {
    return normal_package_name(before(each, "==")) == normal_package_name(name) &&
           after(each, "==") == version;
  });
}

const Wheel& ReleaseShelf::wheel_of(const ReleaseFile& file) const {
  return m_wheels.get(file.url, [&] { return Wheel(sources.releases.open(file), file.file_name); });
}

const Sdist& ReleaseShelf::sdist_of(const ReleaseFile& file) const {
  return m_sdists.get(file.url, [&] {
    constexpr uint64_t k_largest_source = 100'000'000;
    const std::shared_ptr<const ByteSource> source = sources.releases.open(file);
    if (source->size() > k_largest_source)
      throw ArchiveError(file.file_name + " is too large a source to fetch only for a look");
    return Sdist(source->read(0, source->size(), 0), file.file_name);
  });
}

const CoreMetadata& ReleaseShelf::metadata_of(const ReleaseFile& file) const {
  return m_metadata.get(file.url, [&] {
    const std::optional<std::string> served = sources.releases.served_metadata(file);
    CoreMetadata metadata = served ? parse_core_metadata(*served)
                            : file.kind == ReleaseFile::Kind::wheel
                                ? parse_core_metadata(wheel_of(file).info("METADATA"))
                                : sdist_of(file).metadata();
    if (normal_package_name(metadata.name) != file.name ||
        Version::parse(metadata.version) != Version::parse(file.version)) {
      throw ArchiveError(compose("{} is refused: its metadata is that of `{} {}`", file.file_name,
                                 metadata.name, metadata.version));
    }
    return metadata;
  });
}

bool ReleaseShelf::attempt(const std::string& key, const std::function<void()>& work) const {
  Finding obstacle{.subject = key};
  try {
    work();
    return true;
  } catch (const ArchiveError& error) {
    obstacle.code = "corrupt-file";
    obstacle.summary = error.what();
    obstacle.remedies = {{"do not install that file, and tell whoever runs the index"}};
  } catch (const InputError& error) {
    obstacle.code = "network";
    obstacle.summary = error.what();
    obstacle.remedies = {{"try again, or name another source with --index-url or --find-links"}};
  }
  const std::lock_guard lock(m_mutex);
  if (obstacle.code == "network") ++m_failures[key];
  m_obstacles.emplace(obstacle.summary, obstacle);
  return false;
}

bool ReleaseShelf::has_failed_often(const std::string& key) const {
  constexpr size_t k_most_failures = 3;
  const std::lock_guard lock(m_mutex);
  return m_failures[key] >= k_most_failures;
}

std::vector<Finding> ReleaseShelf::obstacles() const {
  constexpr size_t k_most_repeats = 3;
  const std::lock_guard lock(m_mutex);
  std::vector<Finding> findings;
  for (const auto& [summary, obstacle] : m_obstacles) {
    const auto alike = std::find_if(findings.begin(), findings.end(), [&one = obstacle](const Finding& each) {
      return each.code == one.code && each.subject == one.subject;
    });
    if (alike == findings.end()) {
      findings.push_back(obstacle);
    } else if (alike->evidence.size() < k_most_repeats) {
      alike->evidence.push_back({"also: " + summary});
    }
  }
  return findings;
}

void ReleaseShelf::tell(const std::string& what) const {
  const std::lock_guard lock(m_mutex);
  if (sources.progress) sources.progress(what);
}

}  // namespace stackmend::solve
