#include "snapshot/variable_mask.h"

#include "base/drive_path.h"
#include "base/url_mask.h"

namespace stackmend {
namespace {

bool is_directory_word(std::string_view word) {
  return word.starts_with('/') || word.starts_with("./") || word.starts_with("~/") ||
         word.starts_with("$ENV/");
}

// The words that `mask` changes are replaced, and the spaces between them stay.
template <typename MaskWord>
std::string mask_each_word(std::string_view text, const MaskWord& mask) {
  std::string kept;
  const char* done = text.data();
  for (const std::string_view word : split_words(text)) {
    kept.append(done, word.data()).append(mask(word));
    done = word.data() + word.size();
  }
  return kept;
}

}  // namespace

std::string mask_compiler_command(std::string_view command, const CompilerWords& safe) {
  std::string_view previous;
  bool is_in_windows_path = false;
  return mask_each_word(mask_urls(command), [&](std::string_view word) {
    const bool is_option = word.starts_with('-');
    const bool is_program =
        previous.empty() && !is_option && word.find_first_of("=@") == std::string_view::npos;
    const bool is_plain =
        includes(safe.plain_options, before(word, "=")) || includes(safe.plain_options, previous);
    // Such a path has spaces in it, and ends with a compiler or a directory of programs.
    const bool continues_path = is_in_windows_path && !is_option;
    const bool has_drive =
        contains(word, ":\\") || starts_with_drive(word.substr(word.find_last_of("=\"'") + 1));
    is_in_windows_path = ((is_program || is_plain) && has_drive) || continues_path;
    is_in_windows_path &= !word.ends_with(".exe") && !word.ends_with('"');
    const bool is_launched = is_directory_word(word) && !previous.starts_with('-');
    const bool is_known =
        std::ranges::any_of(safe.patterns, [&](const std::string& each) { return matches_glob(each, word); });
    previous = word;
    return std::string(is_program || is_plain || continues_path || is_launched || is_known ? word : k_masked);
  });
}

std::string mask_index_list(std::string_view list) {
  return mask_each_word(mask_urls(list), [](std::string_view word) {
    return std::string(contains(word, "://") || is_directory_word(word) ? word : k_masked);
  });
}

}  // namespace stackmend
