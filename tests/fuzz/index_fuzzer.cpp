#include "base/url_mask.h"
#include "formats/http_date.h"
#include "formats/index_page.h"
#include "formats/ini.h"
#include "formats/sdist.h"
#include "formats/wheel_tags.h"

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  using namespace stackmend;
  const std::string_view text(data, size);
  const Url page = *Url::parse("https://index.example/simple/lib/");
  const WheelTarget target{{.libc_version = Version::parse("2.36")}, Version::parse("3.11")};
  for (const IndexLink& link : parse_index_page(text, page).value_or(std::vector<IndexLink>())) {
    if (const std::optional<WheelName> wheel = parse_wheel_name(link.file_name)) wheel_fit(*wheel, target);
    sdist_version(link.file_name, "lib");
  }
  if (const std::optional<Url> url = Url::parse(text)) {
    url->is_loopback();
    url->shown();
  }
  without_credentials(text);
  mask_urls(text);
  without_logins(text);
  parse_http_date(text);
  parse_ini(text);
  return 0;
}
