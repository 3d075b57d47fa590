#pragma once

#include <functional>
#include <map>

#include "base/memo.h"
#include "history/history.h"

// One file of data/history, as scripts/history/store.py describes it. No other layer includes it.
namespace stackmend {

// What one name is in each release, spelt as in scripts/history/rows.py.
class NameRow {
 public:
  explicit NameRow(std::string_view spans) : m_spans(spans) {}
  // Empty if that release has no such name.
  std::string_view value_in(size_t release) const;

 private:
  std::string_view m_spans;
};

// By "" for the module itself, "name" and "Class.member".
using ModuleRows = std::map<std::string, NameRow, std::less<>>;

// What is damaged reads as absent.
class PackageFile {
 public:
  explicit PackageFile(std::string_view packed);

  const std::vector<PastRelease>& releases() const { return m_releases; }
  // Empty if no release has the module.
  const ModuleRows& rows_of(std::string_view module) const;
  std::string_view value_of(std::string_view module, std::string_view name, size_t release) const;
  Strings submodules_of(std::string_view module) const;
  Strings names_ending_in(std::string_view last_parts) const;

 private:
  struct Unpacked {
    std::unique_ptr<std::string> text;
    std::map<std::string_view, std::string_view> modules;  // the lines under each
  };
  struct Block {
    std::string first_module;
    std::string_view packed;
    std::unique_ptr<Lazy<Unpacked>> unpacked = std::make_unique<Lazy<Unpacked>>();
  };

  void add_release(const std::vector<std::string_view>& fields);
  static const Unpacked& unpack(const Block& block);
  std::span<const Block> blocks_from(std::string_view module) const;

  std::vector<std::unique_ptr<Strings>> m_requirements;
  std::vector<PastRelease> m_releases;
  std::vector<Block> m_blocks;
  Memo<ModuleRows> m_rows;
};

}  // namespace stackmend
