#include "base/error.h"
#include "diagnose/check.h"
#include "probe/gpu/cuda_installs.h"
#include "report/json_report.h"
#include "report/snapshot_report.h"
#include "snapshot/comparison.h"
#include "snapshot/mask.h"
#include "snapshot/recorded_machine.h"
#include "snapshot/recorded_verdict.h"
#include "snapshot/snapshot_json.h"
#include "snapshot/stand_in/stand_in.h"

namespace {

using namespace stackmend;

void diagnose_again(const Snapshot& snapshot) {
  static const Knowledge tables;
  const RecordedMachine recorded(snapshot);
  const Machine& machine = recorded.machine();
  const std::vector<Target> targets = {recorded.request().probe(machine)};
  const Target& target = targets.front();
  GpuFacts facts{tables, snapshot.machine.gpu};
  facts.installs[target.path] = find_cuda_installs(machine, target.python ? &*target.python : nullptr);
  std::promise<GpuFacts> known;
  known.set_value(std::move(facts));
  recorded.expect_imports(target, recorded.request().imports);
  Report report = check(machine, targets, {recorded.request().imports, known.get_future()});
  allow_for_gaps(report, snapshot.report, recorded.gaps());
  note_lost_errors(report, snapshot.report);
  render_json(report);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  Snapshot snapshot;
  try {
    snapshot = parse_snapshot({data, size});
    diagnose_again(snapshot);
  } catch (const InputError&) {
    snapshot.facts["variable"]["PATH"] = {data, size};
    snapshot.files.push_back({"/home", {{"statuses", {data, size}}, {"line 1", {data, size}}}});
    const std::string stand_in = stand_in_for({data, size});
    WantedSymbols wanted;
    wanted.add(symbol_requests_of(stand_in));
    describe_binary(stand_in, wanted);
  }
  render_markdown(snapshot, Detail::everything);
  mask_snapshot(snapshot, {.users = {"alice", "jo"}, .hosts = {"node1.example"}},
                {.secret_words = {"token"}, .command_variables = {"PATH"}});
  SnapshotGrouper grouper;
  grouper.add("empty", {});
  const auto as_it_is = [](std::string_view piece) { return std::string(piece); };
  grouper.add("given", parse_snapshot(join(snapshot_pieces(snapshot, as_it_is), "")));
  render_comparison_json(grouper.compare());
  return 0;
}
