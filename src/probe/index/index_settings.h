#pragma once

#include "model/environment.h"
#include "model/machine.h"

namespace stackmend {

// Where releases come from, and how to get there. Addresses may hold credentials.
struct IndexSettings {
  Strings indexes;     // the main one last
  Strings find_links;  // folders, files and pages
  bool offline = false;
  bool first_index_wins = false;  // uv's rule; pip joins the releases of all
  Strings logins;                 // further addresses, of which only the credentials count
  Strings trusted_hosts;          // may be asked over plain HTTP
  std::string proxy;
  std::string certificates;
  std::string client_certificate;
  int timeout_seconds = 15;
  int retries = 3;
};

// What pip would use in this environment, which may be null: its files, then the PIP_* variables. For an
// environment that uv made, uv's variables and uv.toml come last.
IndexSettings read_index_settings(const Machine& machine, const PythonEnvironment* environment);

}  // namespace stackmend
