#include "base/error.h"
#include "diagnose/comparison.h"
#include "report/mask.h"
#include "report/snapshot_json.h"
#include "report/snapshot_report.h"

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  using namespace stackmend;
  Snapshot snapshot;
  try {
    snapshot = parse_snapshot({data, size});
  } catch (const InputError&) {
    snapshot.facts["variable"]["PATH"] = {data, size};
  }
  render_markdown(snapshot, Detail::everything);
  mask_snapshot(snapshot, {.users = {"alice", "jo"}, .hosts = {"node1.example"}, .secret_words = {"token"}});
  SnapshotGrouper grouper;
  grouper.add("empty", {});
  grouper.add("given", parse_snapshot(snapshot_text(snapshot)));
  render_comparison_json(grouper.compare());
  return 0;
}
