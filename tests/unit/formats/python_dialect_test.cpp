#include <gmock/gmock.h>

#include "formats/python/dialect.h"
#include "formats/python/function_uses.h"

namespace stackmend::python {
namespace {

struct Sample {
  const char* code;
  Series takes;
  Series refuses;
};

TEST(PythonDialect, KnowsWhichVersionsHaveEachFeature) {
  for (const Sample& each : std::vector<Sample>{{"print 'a'", 207, 300},
                                                {"exec 'a' in b", 207, 300},
                                                {"x = `a` <> 1", 207, 300},
                                                {"raise E, 'a'", 207, 300},
                                                {"x = 0777", 207, 300},
                                                {"x = 'C:\\Users'", 207, 300},
                                                {"try: pass\n  except A, e: pass", 207, 313},
                                                {"x.cuda(async=True)", 306, 307},
                                                {"def g(*, a): pass", 300, 207},
                                                {"x = f'{a}'", 306, 305},
                                                {"(y := 1)", 308, 307},
                                                {"match a:\n    case 1: pass", 310, 309},
                                                {"x = f'{a['k']}'", 312, 311},
                                                {"def g[T](a): pass", 312, 311},
                                                {"x = t'{a}'", 314, 313}}) {
    const std::string source = "def f():\n  " + std::string(each.code) + "\n";
    const Dialect dialect = dialect_of(source);
    EXPECT_FALSE(dialect.fault_under(each.takes)) << each.code;
    EXPECT_TRUE(dialect.fault_under(each.refuses).value_or(SyntaxFault()).feature) << each.code;
  }
}

TEST(PythonDialect, GivesTheLineThatNoPythonTakes) {
  for (const std::string code :
       {"if a\n    pass", "f() = 1", "g(a=1, b)", "x = class", "x = f'{a b}'", "    y = 1"})
    EXPECT_EQ(dialect_of("def f():\n  pass\n  " + code + "\n").error_line, 3U) << code;
}

TEST(PythonFunctionUses, LeavesOutWhatIsGuardedOrRebound) {
  const std::vector<FunctionUse> uses = unguarded_uses_in_functions(
      "import numpy as np\n"
      "class C:\n  def f(self):\n    return np.bool8\n"
      "def g():\n  if hasattr(np, 'a'): np.a\n"
      "def h(np):\n  return np.b\n"
      "def i():\n  try: np.c\n  except E: pass\n",
      {"numpy"});
  ASSERT_EQ(uses.size(), 1U);
  EXPECT_EQ(uses[0].name, "numpy.bool8");
  EXPECT_EQ(uses[0].line, 4U);
}

}  // namespace
}  // namespace stackmend::python
