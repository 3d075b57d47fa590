#include "formats/macho/quarantine.h"

#include <charconv>

#include "base/answer_book.h"
#include "base/path.h"
#include "base/text_rows.h"
#include "formats/macho/apple_double.h"

namespace stackmend {
namespace {

std::optional<QuarantineMark> read_quarantine_mark(const FileView& files, const std::string& path) {
  if (std::optional<std::string> value = files.attribute(path, k_quarantine_attribute))
    return QuarantineMark{std::move(*value), ""};
  const std::string beside = join_path(parent_path(path), "._" + std::string(file_name(path)));
  Strings holders = {beside};
  // A zip's libraries lie near its top.
  std::string_view top = parent_path(path);
  for (int depth = 0; depth < 4 && !top.empty(); ++depth, top = parent_path(top))
    holders.push_back(join_path(join_path(top, "__MACOSX"), relative_path(beside, top)));
  for (const std::string& holder : holders) {
    const std::string bytes = files.read(holder).value_or("");
    if (std::optional<std::string> value = apple_double_attribute(bytes, k_quarantine_attribute))
      return QuarantineMark{std::move(*value), holder};
  }
  return std::nullopt;
}

// Without the time and the number of the download.
std::string mark_text(const std::optional<QuarantineMark>& mark) {
  std::string row;
  if (mark) add_row(row, {std::string(before(mark->value, ";")) + ";;" + mark->agent(), mark->apple_double});
  return row;
}

std::optional<QuarantineMark> mark_from_text(std::string_view text) {
  if (text.empty()) return std::nullopt;
  const TextRow row = text_rows(text).front();
  return QuarantineMark{row.text(0), row.text(1)};
}

}  // namespace

bool QuarantineMark::is_approved() const {
  // copyfile writes "q/" before the flags.
  const std::string_view text = std::string_view(value).substr(value.starts_with("q/") ? 2 : 0);
  unsigned flags = 0;
  std::from_chars(text.data(), text.data() + text.size(), flags, 16);
  constexpr unsigned k_user_approved = 0x40;
  return (flags & k_user_approved) != 0;
}

std::string QuarantineMark::agent() const {
  return std::string(before(before(after(after(value, ";"), ";"), ";"), {"\0", 1}));
}

std::optional<QuarantineMark> find_quarantine_mark(const FileView& files, const std::string& path) {
  return ask(
      files, path, {"quarantine"}, [&] { return read_quarantine_mark(files, path); }, mark_text,
      mark_from_text);
}

}  // namespace stackmend
