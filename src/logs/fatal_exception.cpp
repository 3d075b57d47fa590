#include "logs/fatal_exception.h"

#include "knowledge/table.h"
#include "logs/traceback.h"

namespace stackmend {
namespace {

// How far below its first line an exception's message is taken to reach.
constexpr size_t k_message_lines = 3;
// The processes of a job die together. What one of them printed long before, it survived.
constexpr size_t k_lines_of_a_collapse = 1500;

// An exception with its traceback, and those that it was raised from.
struct ExceptionChain {
  std::string process;
  size_t first_line = 0;
  size_t first_raised = 0;
  size_t last_raised = 0;
  bool is_relay = false;
  bool is_ignored = false;  // by Python itself, in a destructor or at exit
  bool goes_on = false;     // the next traceback or exception is part of it
};

bool is_relay(const LogLine& line) {
  return std::ranges::any_of(embedded_table("logs/layout.toml").list("relays"),
                             [&](const std::string& words) { return contains(line.text, words); });
}

std::vector<ExceptionChain> exception_chains(std::span<const LogLine> lines) {
  std::vector<ExceptionChain> chains;
  std::map<std::string, size_t> latest;  // by process
  for (const LogLine& line : lines) {
    const std::string_view text = trim(line.text);
    const bool is_link = contains(text, "above exception");
    const bool is_ignored = text.starts_with("Exception ignored");
    const bool is_heading = contains(text, "most recent call");
    if (!is_link && !is_ignored && !is_heading && !is_exception_line(line)) continue;
    const auto known = latest.find(line.process);
    if (known == latest.end() || is_ignored || !(is_link || chains[known->second].goes_on)) {
      latest[line.process] = chains.size();
      chains.push_back({.process = line.process, .first_line = line.number, .is_ignored = is_ignored});
    }
    ExceptionChain& chain = chains[latest[line.process]];
    chain.goes_on = is_link || is_ignored || is_heading || text.ends_with(':');
    if (is_link || is_ignored || is_heading) continue;
    chain.last_raised = line.number;
    if (chain.first_raised != 0) continue;
    chain.first_raised = line.number;
    chain.is_relay = is_relay(line);
  }
  std::erase_if(chains, [](const ExceptionChain& each) { return each.first_raised == 0; });
  std::ranges::stable_sort(chains, {}, &ExceptionChain::first_raised);
  return chains;
}

// The end of the prefix of the rank that torchrun saw fail first, or empty.
std::string rank_named_by_launcher(std::span<const LogLine> lines) {
  auto line = std::ranges::find_if(
      lines, [](const LogLine& each) { return contains(each.text, "first observed failure"); });
  line = std::find_if(line, lines.end(),
                      [](const LogLine& each) { return trim(before(each.text, ":")) == "rank"; });
  if (line == lines.end()) return "";
  return "rank" + std::string(before(trim(after(line->text, ":")), " ")) + "]:";
}

const ExceptionChain* fatal_chain(const std::vector<ExceptionChain>& chains, std::span<const LogLine> lines) {
  const ExceptionChain* last = nullptr;
  std::map<std::string, const ExceptionChain*> last_by_process;
  for (const ExceptionChain& chain : chains) {
    if (!chain.is_relay && !chain.is_ignored) last = last_by_process[chain.process] = &chain;
  }
  if (last == nullptr || last->process.empty()) return last;
  const std::string named = rank_named_by_launcher(lines);
  const ExceptionChain* first = last;
  for (const auto& [process, chain] : last_by_process) {
    if (process.empty() || chain->last_raised + k_lines_of_a_collapse < last->first_raised) continue;
    if (!named.empty() && process.ends_with(named)) return chain;
    if (chain->first_raised < first->first_raised) first = chain;
  }
  return first;
}

Sighting::Fate fate_of(const Sighting& sighting, const std::vector<ExceptionChain>& chains,
                       const ExceptionChain& fatal) {
  using Fate = Sighting::Fate;
  const ExceptionChain* own = nullptr;
  for (const ExceptionChain& chain : chains) {
    if (chain.process == sighting.process && chain.first_line <= sighting.line) own = &chain;
  }
  if (own == &fatal) return Fate::fatal;
  const bool is_in_chain = own != nullptr && sighting.line <= own->last_raised + k_message_lines;
  if (!fatal.process.empty() && !sighting.process.empty() && sighting.process != fatal.process)
    return is_in_chain || sighting.line > fatal.first_raised ? Fate::follower : Fate::other;
  return is_in_chain && !own->is_relay ? Fate::survived : Fate::other;
}

}  // namespace

void mark_fates(std::vector<Sighting>& sightings, std::span<const LogLine> lines) {
  const std::vector<ExceptionChain> chains = exception_chains(lines);
  const ExceptionChain* fatal = fatal_chain(chains, lines);
  if (fatal == nullptr) return;
  for (Sighting& sighting : sightings) sighting.fate = fate_of(sighting, chains, *fatal);
}

}  // namespace stackmend
