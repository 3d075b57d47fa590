#pragma once

#include "knowledge/knowledge.h"

// The rows of data/gpu/images.toml, whose head explains the fields.
namespace stackmend {

struct ImageRow : SourcedRow {
  static constexpr std::string_view k_kind = "image";
  static constexpr std::string_view k_files = "gpu/images";

  enum class TagStart { cuda, python, system, package };

  void read(RowReader& row) {
    names = row.list("names");
    tag_is = row.choice<TagStart>("tag_is", {"cuda", "python", "system", "package"});
    package = row.text("package");
    has_systems_python = row.one_of("python", {"system"}) == "system";
    row.require({"names"});
  }

  Strings names;
  std::optional<TagStart> tag_is;
  std::string package;
  bool has_systems_python = false;
};

struct ImageFactsRow : SourcedRow {
  static constexpr std::string_view k_kind = "image_facts";
  static constexpr std::string_view k_files = "gpu/images";

  void read(RowReader& row) {
    pythons = row.list("pythons");
    drivers = row.list("drivers");
    bring_drivers = row.list("bring_drivers");
    cuda_parts = row.list("cuda_parts");
  }

  Strings pythons;
  Strings drivers;
  Strings bring_drivers;
  Strings cuda_parts;
};

}  // namespace stackmend
