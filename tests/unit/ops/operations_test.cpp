// The operations as another front end than cli calls them.
#include <gmock/gmock.h>

#include "host/scratch_directory.h"
#include "ops/check.h"
#include "ops/explain.h"
#include "ops/repair/repair_dialogue.h"

namespace stackmend {
namespace {

struct ScriptedUi : Ui {
  bool has_user = true;
  bool answer = false;
  std::vector<Proposal> asked;

  void show(const Event&) override {}
  bool can_ask() const override { return has_user; }
  bool agrees_to(Proposal proposal) override {
    asked.push_back(proposal);
    return answer;
  }
};

TEST(Operations, ExplainReturnsTheCauseAndTheNextStep) {
  const ScratchDirectory directory;
  ASSERT_TRUE(directory.write("build.log", "a.c:1:10: fatal error: widget.h: No such file or directory\n"));
  ScriptedUi ui;
  const ExplainResult result = ops::explain({.log = directory.path() + "/build.log"}, ui);
  ASSERT_EQ(result.report.findings.size(), 1U);
  EXPECT_EQ(result.report.findings[0].subject, "widget.h");
  EXPECT_EQ(result.next_step, NextStep::run_with_retries);
}

TEST(Operations, AnImportThatIsCodeIsRefusedByItsField) {
  ScriptedUi ui;
  try {
    ops::check({.imports = {"os; print(1)"}, .is_live = true}, ui);
    FAIL() << "it was accepted";
  } catch (const FieldError& error) {
    EXPECT_EQ(error.fields, std::vector{RequestField::imports});
  }
}

TEST(Operations, ARepairAsksOnlyWhereTheRequestHasNotAnswered) {
  ScriptedUi ui;
  const auto may_apply = [&](Consent consent) {
    return !RepairDialogue{ui, consent}.refusal_of(Proposal::apply_repair);
  };
  EXPECT_TRUE(may_apply(Consent::given));
  EXPECT_FALSE(may_apply(Consent::ask));
  ui.answer = true;
  EXPECT_TRUE(may_apply(Consent::ask));
  EXPECT_FALSE(may_apply(Consent::dry_run));
  ui.has_user = false;
  EXPECT_FALSE(may_apply(Consent::ask));
  EXPECT_EQ(ui.asked.size(), 2U);
}

}  // namespace
}  // namespace stackmend
