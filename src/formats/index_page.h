#pragma once

#include <cstdint>

#include "base/hash.h"
#include "formats/url.h"

namespace stackmend {

// One file on a project's page.
struct IndexLink {
  Url url;
  std::string file_name;
  std::optional<uint64_t> size;
  Hashes hashes;
  std::string requires_python;
  bool is_yanked = false;
  std::optional<int64_t> upload_time;  // in seconds since 1970
  bool has_metadata = false;
  Hashes metadata_hashes;
};

// A page of the simple repository API, as HTML (PEP 503) or JSON (PEP 691), with the additions of PEP 592,
// 658, 700 and 714. Nothing if it is damaged JSON, or of a later major version of the API.
std::optional<std::vector<IndexLink>> parse_index_page(std::string_view text, const Url& address);

}  // namespace stackmend
