#include "report/terminal_report.h"

#include <gmock/gmock.h>

#include "report/json_report.h"
#include "report/shell.h"

namespace stackmend {
namespace {

using testing::HasSubstr;
using testing::Not;

Finding drift() {
  return {.code = Code::api_drift,
          .subject = "app",
          .summary = "app imports lib.gone",
          .effect = "`import app` fails",
          .evidence = {{"not in lib", "/env/site-packages/app.py", 7, "from lib import gone", "gone"}},
          .remedies = {
              {"install an older lib", false, {InstallPackages{{.target = "/my env/python"}, {"lib<2"}}}}}};
}

std::string rendered(const Report& report) {
  Page page(false, 80);
  render_terminal(report, Detail::one_screen, page);
  return page.text();
}

TEST(TerminalReport, PointsAtTheLineAndEndsWithTheCommand) {
  EXPECT_EQ(rendered({.targets = {"/env"},
                      .findings = {drift()},
                      .base_directory = "/env",
                      .examined = {"9 files"},
                      .fits = {"cuDNN fits"}}),
            R"(/env

error[api-drift]: app imports lib.gone
  --> site-packages/app.py:7
 7 | from lib import gone
   |                 ^^^^ not in lib
   = effect: `import app` fails

ok: cuDNN fits
1 error

fix: install an older lib
     '/my env/python' -m pip install 'lib<2'
)");
}

TEST(TerminalReport, ManyFindingsStillFitOneScreen) {
  const std::string text = rendered({.findings = std::vector<Finding>(100, drift())});
  EXPECT_LE(std::count(text.begin(), text.end(), '\n'), 24);
  EXPECT_THAT(text, HasSubstr("100 errors (--verbose shows all)"));
}

TEST(TerminalReport, TextFromAPackageStaysText) {
  Finding finding = drift();
  finding.summary = finding.evidence[0].excerpt = "\x1b]0;title\a\xC2\x9B";
  for (const std::string& text : {rendered({.findings = {finding}}), render_json({.findings = {finding}})}) {
    EXPECT_THAT(text, Not(HasSubstr("\x1b")));
    EXPECT_THAT(text, Not(HasSubstr("\xC2\x9B")));
  }
  EXPECT_EQ(shell_line({"rm", "a'; b $(c)", "d\n"}), R"(rm 'a'\''; b $(c)' $'d\x0a')");
}

}  // namespace
}  // namespace stackmend
