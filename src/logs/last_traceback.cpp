#include "logs/last_traceback.h"

#include "knowledge/table.h"
#include "logs/traceback.h"

namespace stackmend {
namespace {

constexpr size_t k_most_lines_of_a_message = 12;
constexpr size_t k_longest_chain = 8;

Complaint::Kind complaint_named(std::string_view name) {
  using Kind = Complaint::Kind;
  static const std::map<std::string_view, Kind> kinds = {{"module", Kind::module},
                                                         {"name", Kind::name},
                                                         {"member", Kind::member},
                                                         {"keyword", Kind::keyword},
                                                         {"too_many_arguments", Kind::too_many_arguments},
                                                         {"missing_arguments", Kind::missing_arguments},
                                                         {"package", Kind::package}};
  return kinds.at(name);
}

Complaint complaint_in(const Traceback& traceback) {
  const std::string line = traceback.type + ": " + std::string(before(traceback.message, "\n"));
  for (const Table& row : embedded_table("logs/exceptions.toml").rows("complaint")) {
    std::optional<PatternMatch> match = find_pattern(row.text("match"), line);
    if (!match) continue;
    LogFields& fields = match->fields;
    return {complaint_named(row.text("kind")), fields["owner"],
            fields["name"] + fields["bare"] + fields["last"],
            static_cast<size_t>(parse_number(fields["count"]).value_or(0))};
  }
  return {};
}

bool joins_two_exceptions(const LogLine& line) {
  return contains(line.text, "direct cause of the following exception") ||
         contains(line.text, "During handling of the above exception");
}

// "pkg.errors.BadThing: text", or the bare name of an exception without a message.
std::optional<std::string_view> exception_type_in(const LogLine& line) {
  const std::string_view name = before(trim(line.text), ":");
  const std::string_view last = name.substr(name.rfind('.') + 1);
  const auto is_in_name = [](char c) { return is_word_character(c) || c == '.'; };
  if (line.is_source || last.empty() || !std::ranges::all_of(name, is_in_name)) return std::nullopt;
  const bool is_capitalised = last.front() >= 'A' && last.front() <= 'Z';
  return is_capitalised || last == "error" ? std::optional(last) : std::nullopt;
}

// A later traceback has the frames from the program's start to where the earlier one was caught.
void complete_frames(std::vector<Traceback>& latest_first) {
  for (size_t i = 1; i < latest_first.size(); ++i) {
    std::vector<TracebackFrame>& frames = latest_first[i].frames;
    const std::vector<TracebackFrame>& outer = latest_first[i - 1].frames;
    const auto catcher = std::ranges::find_if(outer, [&](const TracebackFrame& each) {
      return !frames.empty() && each.path == frames.front().path && each.function == frames.front().function;
    });
    frames.insert(frames.begin(), outer.begin(), catcher);
  }
}

class TracebackReader {
 public:
  void read(const LogLine& line) {
    if (joins_two_exceptions(line)) {
      m_is_chained = true;
      m_message_lines = 0;
    } else if (contains(line.text, "most recent call")) {
      m_open.emplace();
      m_message_lines = 0;
    } else if (std::optional<TracebackFrame> frame = frame_in(line)) {
      add_frame(std::move(*frame));
    } else if (const auto type = m_open && !m_open->frames.empty() ? exception_type_in(line) : std::nullopt) {
      close(*type, trim(after(line.text, ":")));
    } else if (m_awaits_source) {
      m_open->frames.back().source = trim(line.shown);
      m_awaits_source = false;
    } else if (m_message_lines > 0) {
      m_chain.back().message += "\n" + line.text;
      --m_message_lines;
    }
  }

  std::vector<Traceback> finish() {
    std::ranges::reverse(m_chain);
    m_chain.resize(std::min(m_chain.size(), k_longest_chain));
    complete_frames(m_chain);
    for (Traceback& each : m_chain) each.complaint = complaint_in(each);
    return std::move(m_chain);
  }

 private:
  void add_frame(TracebackFrame frame) {
    if (!m_open) m_open.emplace();
    m_message_lines = 0;
    m_awaits_source = !is_import_machinery(frame.path);
    if (m_awaits_source) m_open->frames.push_back(std::move(frame));
  }

  void close(std::string_view type, std::string_view message) {
    // A warning that is printed with a stack ends no program.
    const bool is_warning = type.ends_with("Warning") && !m_chain.empty();
    if (!is_warning) {
      if (!m_is_chained) m_chain.clear();
      m_open->type = type;
      m_open->message = message;
      m_chain.push_back(std::move(*m_open));
      m_message_lines = k_most_lines_of_a_message;
    }
    m_open.reset();
    m_is_chained = m_awaits_source = false;
  }

  std::vector<Traceback> m_chain;
  std::optional<Traceback> m_open;
  bool m_is_chained = false;
  bool m_awaits_source = false;
  size_t m_message_lines = 0;
};

}  // namespace

std::vector<Traceback> last_tracebacks(std::span<const LogLine> lines) {
  const auto starts_one = [](const LogLine& line) {
    return contains(line.text, "most recent call") || contains(line.text, ".py:") ||
           contains(line.text, "File \"");
  };
  TracebackReader reader;
  for (auto line = std::ranges::find_if(lines, starts_one); line != lines.end(); ++line) reader.read(*line);
  return reader.finish();
}

}  // namespace stackmend
