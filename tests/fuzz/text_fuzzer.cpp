#include <cstdlib>

#include "base/encoding.h"
#include "base/path.h"
#include "base/text.h"
#include "formats/cxx_symbol.h"

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  using namespace stackmend;
  const std::string text(data, size);
  const std::string shown = printable(decode_text(text));
  if (printable(shown) != shown || contains(shown, "\x1b")) std::abort();
  matches_glob(before(text, "\n"), after(text, "\n"));
  normal_path(text);
  mangled_scope(text);
  return 0;
}
