#include "knowledge/cuda_releases.h"
#include "knowledge/locations.h"
#include "knowledge/log_rules.h"
#include "knowledge/python_facts.h"

// A file for --tables is refused as it is read. What was accepted must not fail later.
extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  using namespace stackmend;
  Knowledge tables;
  try {
    tables.extend({data, size}, "fuzz.toml");
  } catch (const InputError&) {
    return 0;
  }
  for (const Os os : {Os::linux, Os::macos, Os::windows}) CudaReleases(tables, os).last_for_gpu({6, 1});
  for (const LogRule* rule : tables.log_rules()) rule->outcomes();
  Fields::decode<LocationFacts>(tables.facts("locations"));
  Fields::decode<PythonFacts>(tables.facts("python"));
  return 0;
}
