#include "ops/repair/repair_dialogue.h"

#include "base/format.h"
#include "host/input_stream.h"
#include "ops/output.h"

namespace stackmend {

void show(const Arguments& arguments, const std::function<void(Page&)>& render) {
  const Stream stream = arguments.has("--json") ? Stream::error : Stream::output;
  Page page = page_for(stream);
  render(page);
  write_to(stream, page.text());
}

void tell_progress(std::string_view text) {
  write_to(Stream::error, page_for(Stream::error).wrap_at(2, text, Ink::faint).text());
}

std::string refusal_to(std::string_view question, const Arguments& arguments) {
  if (arguments.has("--dry-run")) return "this was a dry run";
  if (arguments.has("--yes")) return "";
  if (!input_is_terminal()) return "there is no terminal to ask on; add --yes to go ahead";
  write_to(Stream::error, compose("\n{} [y/N] ", question));
  return user_agrees() ? "" : "you did not agree";
}

void lock_journal(Journal& journal) {
  journal.lock([] { tell_progress("waiting for a program that an interrupted repair left running"); });
}

}  // namespace stackmend
