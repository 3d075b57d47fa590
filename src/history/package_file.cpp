#include "history/package_file.h"

#include "formats/zstd_frames.h"

namespace stackmend {
namespace {

constexpr uint64_t k_largest_block = uint64_t{64} << 20;

// Takes the text up to the separator off `rest`.
std::string_view take_field(std::string_view& rest, char separator) {
  const size_t end = std::min(rest.find(separator), rest.size());
  const std::string_view field = rest.substr(0, end);
  rest.remove_prefix(std::min(end + 1, rest.size()));
  return field;
}

size_t count_in(std::string_view digits, size_t otherwise) {
  const std::optional<long long> number = parse_number(digits);
  return number && *number >= 0 ? static_cast<size_t>(*number) : otherwise;
}

// Calls `visit` with each row's class, if that is left out of its name, then the name and the spans.
template <typename Visit>
void for_each_row(std::string_view lines, const Visit& visit) {
  std::string_view owner;
  while (!lines.empty()) {
    std::string_view line = take_field(lines, '\n');
    take_field(line, '\t');
    const std::string_view name = take_field(line, '\t');
    const bool is_shortened = name.starts_with('.');
    if (!is_shortened) owner = before(name, ".");
    visit(is_shortened ? owner : std::string_view(), name, line);
  }
}

bool ends_in_parts(std::string_view name, std::string_view parts) {
  return name.ends_with(parts) &&
         (name.size() == parts.size() || name[name.size() - parts.size() - 1] == '.');
}

}  // namespace

std::string_view NameRow::value_in(size_t release) const {
  for (std::string_view rest = m_spans; !rest.empty();) {
    std::string_view span = take_field(rest, '\t');
    const std::string_view value = take_field(rest, '\t');
    if (release < count_in(take_field(span, '-'), 0)) break;
    if (release < count_in(span, SIZE_MAX)) return value;
  }
  return {};
}

PackageFile::PackageFile(std::string_view packed) {
  const std::string_view first = first_zstd_frame(packed).value_or("");
  const std::string head = unpack_zstd(first, k_largest_block).value_or("");
  packed.remove_prefix(first.size());
  for (const std::string_view line : split_lines(head)) {
    const std::vector<std::string_view> fields = split(line, '\t');
    if (fields[0] == "needs") {
      m_requirements.push_back(std::make_unique<Strings>(fields.begin() + 1, fields.end()));
    } else if (fields[0] == "release" && fields.size() == 7) {
      add_release(fields);
    } else if (fields[0] == "block" && fields.size() == 3) {
      m_blocks.push_back({std::string(fields[1]), packed.substr(0, count_in(fields[2], 0))});
      packed.remove_prefix(m_blocks.back().packed.size());
    }
  }
}

void PackageFile::add_release(const std::vector<std::string_view>& fields) {
  const std::string_view marks = fields[4];
  PastRelease release{.version = Version::parse(fields[1]).value_or(Version()),
                      .date = std::string(fields[2]),
                      .requires_python = std::string(fields[3]),
                      .is_yanked = contains(marks, "y"),
                      .has_sdist = contains(marks, "s")};
  if (!marks.empty() && is_digit(marks.back())) release.numpy_abi = marks.back() - '0';
  const size_t needs = count_in(fields[5], SIZE_MAX);
  if (needs < m_requirements.size()) release.requirements = m_requirements[needs].get();
  for (const std::string_view tag : split_words(fields[6])) release.wheel_tags.emplace_back(tag);
  m_releases.push_back(std::move(release));
}

const PackageFile::Unpacked& PackageFile::unpack(const Block& block) {
  return block.unpacked->get([&] {
    Unpacked result{std::make_unique<std::string>(unpack_zstd(block.packed, k_largest_block).value_or(""))};
    for (std::string_view rest = *result.text; !rest.empty();) {
      const std::string_view module = take_field(rest, '\n');
      const std::string_view lines = rest;
      while (rest.starts_with('\t')) take_field(rest, '\n');
      result.modules.emplace_hint(result.modules.end(), module, lines.substr(0, lines.size() - rest.size()));
    }
    return result;
  });
}

std::span<const PackageFile::Block> PackageFile::blocks_from(std::string_view module) const {
  auto block = m_blocks.begin();
  while (block != m_blocks.end() && block + 1 != m_blocks.end() && (block + 1)->first_module <= module)
    ++block;
  return {block, m_blocks.end()};
}

const ModuleRows& PackageFile::rows_of(std::string_view module) const {
  return m_rows.get(module, [&] {
    ModuleRows rows;
    if (m_blocks.empty()) return rows;
    const Unpacked& block = unpack(blocks_from(module).front());
    if (const auto found = block.modules.find(module); found != block.modules.end()) {
      for_each_row(found->second, [&](std::string_view owner, std::string_view name, std::string_view spans) {
        rows.emplace_hint(rows.end(), std::string(owner).append(name), spans);
      });
    }
    return rows;
  });
}

std::string_view PackageFile::value_of(std::string_view module, std::string_view name, size_t release) const {
  const ModuleRows& rows = rows_of(module);
  const auto row = rows.find(name);
  return row == rows.end() ? std::string_view() : row->second.value_in(release);
}

Strings PackageFile::submodules_of(std::string_view module) const {
  const std::string prefix = std::string(module) + ".";
  Strings names;
  for (const Block& block : blocks_from(prefix)) {
    if (block.first_module > prefix && !block.first_module.starts_with(prefix)) break;
    for (const auto& [name, lines] : unpack(block).modules) {
      const bool is_child = name.starts_with(prefix) && !contains(name.substr(prefix.size()), ".");
      if (is_child) names.emplace_back(name.substr(prefix.size()));
    }
  }
  return names;
}

Strings PackageFile::names_ending_in(std::string_view last_parts) const {
  const std::string_view last = last_parts.substr(last_parts.rfind('.') + 1);
  Strings names;
  for (const Block& block : m_blocks) {
    for (const auto& entry : unpack(block).modules) {
      const std::string_view module = entry.first;
      if (ends_in_parts(module, last_parts)) names.emplace_back(module);
      if (!contains(entry.second, last)) continue;
      for_each_row(entry.second, [&](std::string_view owner, std::string_view name, std::string_view) {
        if (name.empty() || !ends_in_parts(name, last)) return;
        std::string full = std::string(module).append(".").append(owner).append(name);
        if (ends_in_parts(full, last_parts)) names.push_back(std::move(full));
      });
    }
  }
  std::sort(names.begin(), names.end());
  names.erase(std::unique(names.begin(), names.end()), names.end());
  return names;
}

}  // namespace stackmend
