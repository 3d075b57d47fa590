#pragma once

#include <functional>

#include "knowledge/table.h"
#include "probe/rules/installer_setup.h"

// What the readers of this directory share. No other layer includes it.
namespace stackmend {

const Table& installer_facts();
bool is_switched_on(std::string_view text);
Strings words_of_setting(std::string_view text);
bool is_same_index(std::string_view first, std::string_view second);
// Whether it is a file: URL at which there is nothing.
bool is_gone(const FileView& files, std::string_view url);
// An environment variable that holds a path, in the view's spelling; empty if it is not set.
std::string path_variable(const Machine& machine, const std::string& name);

class SetupDraft : public InstallerSetup {
 public:
  SetupDraft(const Machine& examined, const SetupRequest& asked);

  // Null if it is not installed.
  const Package* installed(const std::string& key, Package::Kind kind = Package::Kind::python) const;
  bool applies(std::string_view marker) const { return evaluate_marker(marker, request.markers) != false; }

  // Runs `read`. An InputError makes `file` a setting that nobody can follow.
  void guard(const std::string& file, UnreadSetting::Reader reader, const std::function<void()>& read);
  // Empty for a file that is absent. Throws InputError.
  Table read_toml(const std::string& path) const;
  // A setting that no reader follows. `tool` is "pip" or "uv".
  void note_unfollowed(std::string_view tool, const std::string& name, Rule where);
  void note_invalid(const std::string& name, const std::string& value, Rule where);

  void add_pin(Pin pin);
  // The first one for a package stays.
  void add_direct_source(const std::string& key, const std::string& url, DirectSource source);
  // `base` is where relative paths start.
  void add_declaration(const Declaration& line, Pin::Kind kind, const std::string& base);
  // A file that one of the installer's settings names.
  void add_constraint_file(const std::string& location, const Rule& setting);
  void note_remote_files(const RequirementSet& set);
  // pip's list: names, `:all:` and `:none:`.
  void add_formats(std::string_view names, const FormatRule& rule);
  // Nothing, and a note, for a value that is no time. A date alone counts to its end if `includes_day`.
  std::optional<UploadCutoff> cutoff_from(const std::string& name, const std::string& value, Rule where,
                                          bool includes_day);

  const Machine& machine;
  const SetupRequest& request;
  std::string main_index;  // empty for the installer's own; `indexes.indexes` has the others meanwhile
  bool uses_no_index = false;
  bool lacks_main_index = false;
  // An installer obeys the options in a file of constraints too.
  std::vector<Declaration> constraint_options;

 private:
  std::map<std::pair<std::string, Package::Kind>, const Package*> m_installed;
};

}  // namespace stackmend
