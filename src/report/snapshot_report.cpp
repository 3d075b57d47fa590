#include "report/snapshot_report.h"

#include "base/format.h"

namespace stackmend {
namespace {

constexpr size_t k_markdown_columns = 110;

std::string code_block(const Page& page) {
  std::string fence = "```";
  size_t run = 0;
  for (const char c : page.text()) {
    run = c == '`' ? run + 1 : 0;
    if (run == fence.size()) fence += '`';
  }
  return compose("{}text\n{}{}\n", fence, page.text(), fence);
}

Page page_of_facts(const Snapshot& snapshot, std::initializer_list<const char*> kinds,
                   std::string_view sign) {
  Page page(false, 0);
  for (const std::string kind : kinds) {
    if (!snapshot.facts.contains(kind)) continue;
    for (const auto& [name, value] : snapshot.facts.at(kind))
      page.write(kind == "python" ? "Python " : "").write(name).write(sign).write(value).end_line();
  }
  return page;
}

std::string folded_block(std::string_view title, const Page& page) {
  return page.text().empty()
             ? ""
             : compose("\n<details><summary>{}</summary>\n\n{}\n</details>\n", title, code_block(page));
}

class ComparisonWriter {
 public:
  ComparisonWriter(const Comparison& comparison, Detail detail, Page& page)
      : m_groups(comparison.groups), m_odd(comparison.odd), m_detail(detail), m_page(page) {}

  void write() {
    const SnapshotGroup& first = m_groups.front();
    if (m_groups.size() == 1) {
      m_page.wrap(compose("no difference between {}", members_of(first)), Ink::green);
      if (first.errors > 0)
        m_page.wrap(compose("each has {}; `stackmend check` shows them", count_of(first.errors, "error")),
                    Ink::red);
      return;
    }
    if (!m_odd.empty()) {
      m_page
          .wrap(compose("{} are equal; the odd {}: {}", first.members.size(),
                        m_odd.size() == 1 ? "one is" : "ones are",
                        list_some(m_odd, room_for(m_odd.size(), k_members_shown))),
                Ink::strong)
          .end_line();
    }
    const size_t count = 1 + room_for(m_groups.size() - 1, k_groups_shown);
    for (size_t i = 1; i < count; ++i) {
      if (i > 1) m_page.end_line();
      write_side("- ", first);
      write_side("+ ", m_groups[i]);
      write_findings("+ ", m_groups[i].new_findings);
      write_findings("- ", m_groups[i].gone_findings);
      write_differences(m_groups[i].differences);
    }
    if (count < m_groups.size())
      m_page.end_line().wrap(compose("... and {}", count_of(m_groups.size() - count, "more group")));
    if (m_held_back) m_page.end_line().wrap("(--verbose shows all)", Ink::faint);
  }

 private:
  static constexpr size_t k_members_shown = 3;
  static constexpr size_t k_groups_shown = 3;
  static constexpr size_t k_findings_shown = 4;
  static constexpr size_t k_differences_shown = 15;

  size_t room_for(size_t count, size_t room) {
    m_held_back |= m_detail != Detail::everything && count > room;
    return m_detail == Detail::everything ? count : std::min(count, room);
  }

  std::string members_of(const SnapshotGroup& group) {
    return list_some(group.members, room_for(group.members.size(), k_members_shown));
  }

  void write_side(std::string_view sign, const SnapshotGroup& group) {
    m_page.write(sign).wrap(compose("{}: {}", members_of(group),
                                    group.errors == 0 ? "no error found" : count_of(group.errors, "error")),
                            Ink::strong);
  }

  void write_findings(std::string_view sign, const std::vector<Finding>& findings) {
    const size_t count = room_for(findings.size(), k_findings_shown);
    if (count > 0) m_page.end_line();
    for (size_t i = 0; i < count; ++i) {
      const Finding& finding = findings[i];
      m_page.write(sign).write(compose("{}[{}]", name_of(finding.severity), name_of(finding.code)),
                               finding.severity == Severity::error ? Ink::red : Ink::yellow);
      m_page.write(": ").wrap_at(4, finding.summary);
    }
  }

  void write_differences(const std::vector<Difference>& differences) {
    const size_t count = room_for(differences.size(), k_differences_shown);
    for (size_t i = 0; i < count; ++i) {
      const Difference& each = differences[i];
      if (i == 0 || each.explains != differences[i - 1].explains) {
        m_page.end_line().wrap(!each.explains.empty() ? compose("may explain {}:", each.explains)
                               : i == 0               ? "differences:"
                                                      : "other differences:",
                               Ink::blue);
      }
      m_page.write("  ").wrap_at(6, compose("{} {}: {} -> {}", each.kind, each.name,
                                            each.before.value_or("(none)"), each.after.value_or("(none)")));
    }
    if (count < differences.size())
      m_page.write("  ").wrap(compose("... and {} more", differences.size() - count), Ink::faint);
  }

  const std::vector<SnapshotGroup>& m_groups;
  const Strings& m_odd;
  Detail m_detail;
  Page& m_page;
  bool m_held_back = false;
};

}  // namespace

std::string render_markdown(const Snapshot& snapshot, Detail detail) {
  const Report& report = snapshot.report;
  Page findings(false, k_markdown_columns, choose_shell(report.os, {}), report.os);
  render_terminal(report, detail, findings);
  Page machine = page_of_facts(snapshot, {"system", "python", "gpu", "cuda"}, ": ");
  machine.write("checked by: ").write(snapshot.made_by).end_line();
  return compose("### stackmend {}\n\n{}\n### Machine\n\n{}{}{}",
                 report.command == "explain" ? "explain" : "check", code_block(findings), code_block(machine),
                 folded_block("Packages", page_of_facts(snapshot, {"package"}, " ")),
                 folded_block("Variables", page_of_facts(snapshot, {"variable"}, "=")));
}

void render_comparison(const Comparison& comparison, Detail detail, Page& page) {
  ComparisonWriter(comparison, detail, page).write();
}

}  // namespace stackmend
