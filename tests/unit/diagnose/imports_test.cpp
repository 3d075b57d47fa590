#include "support/fake_environment.h"

namespace stackmend {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

class Imports : public FakeEnvironment {
 protected:
  // `app` uses `lib`, whose __init__ is given.
  Strings with(const std::string& app, const std::string& lib = "kept = 1\n") {
    install("app", "1.0", {{"app/__init__.py", app}});
    install("lib", "2.0", {{"lib/__init__.py", lib}, {"lib/_util.py", "helper = 1\n"}});
    return findings();
  }
};

const auto k_drift = ElementsAre(StartsWith("error api-drift"));

TEST_F(Imports, ARemovedNameIsDriftWithItsLineAndItsNeed) {
  EXPECT_THAT(with("import lib\nfrom lib import (kept,\n  gone)\n"),
              ElementsAre("error api-drift: app 1.0 imports lib.gone, which lib 2.0 lacks"));
  const Evidence evidence = report().findings[0].evidence[0];
  EXPECT_EQ(evidence.path, site + "/app/__init__.py");
  EXPECT_EQ(evidence.line, 3U);
  EXPECT_THAT(report().findings[0].fault.needs,
              ElementsAre(ApiNeed{.name = "lib.gone", .user = "app", .provider = "lib"}));
}

TEST_F(Imports, AModuleThatBecamePrivateIsSuggested) {
  EXPECT_THAT(with("from lib.util import helper\n"), ElementsAre(HasSubstr("(it has lib._util)")));
}

TEST_F(Imports, WhatRunsOnImportIsChecked) {
  for (const char* use : {"x = l.gone\n", "def f(a=l.gone): pass\n", "@l.gone\ndef f(): pass\n",
                          "class C(l.gone): pass\n", "class C:\n  x = l.gone()\n", "def f(a: l.gone): pass\n",
                          "import sys\nif sys.version_info >= (3, 8):\n  l.gone\n", "x = l._util.gone\n"}) {
    EXPECT_THAT(with(std::string("import lib as l\n") + use), k_drift) << use;
  }
}

TEST_F(Imports, AMemberHidesTheGlobalOfItsNameFromLaterMembersOnly) {
  for (const std::string member : {"  def l(self): pass\n", "  l = 1\n", "  l = l.kept\n"}) {
    for (const std::string use : {"  def f(a=l.gone): pass\n", "  x = l.gone\n"}) {
      const std::string start = "import lib as l\nclass C:\n";
      EXPECT_THAT(with(start + member + "  y = 1\n" + use), IsEmpty()) << member << use;
      EXPECT_THAT(with(start + use + member), k_drift) << use << member;
    }
  }
}

TEST_F(Imports, ADefaultRunsThoughTheAnnotationBeforeItDoesNot) {
  const auto verdict = [&](const std::string& code) {
    return with("from __future__ import annotations\nimport lib as l\n" + code + "\n#" +
                std::string(99, '-'));
  };
  for (const char* use :
       {"def f(a: l.kept = l.gone): pass", "def f(a: int = {'k': l.gone}): pass", "def f(a=1 > l.gone): pass",
        "def f(a=b[1:l.gone]): pass", "class C:\n  a: l.kept = l.gone", "@d(a=l.gone)\ndef f(): pass",
        "@d({a: l.gone})\ndef f(): pass", "class C:\n  a = {b: 1, c: l.gone}"})
    EXPECT_THAT(verdict(use), k_drift) << use;
  EXPECT_THAT(verdict("def f(a: l.gone = 1, *b: l.gone) -> l.gone: pass"), IsEmpty());
}

TEST_F(Imports, WhatMayNotRunIsNot) {
  for (const char* use :
       {"def f():\n  return l.gone\n", "if l.kept:\n  l.gone\n", "x = l.kept and l.gone\n",
        "x = l.gone if l.kept else 1\n", "for x in l.kept:\n  l.gone\n", "f = lambda: l.gone\n",
        "import sys\nif sys.platform == 'win32':\n  import absent\n",
        "from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n  from lib import gone\n",
        "if __name__ == '__main__':\n  l.gone\n", "l = object()\nl.gone\n", "l.gone = 1\nl.gone\n",
        "from __future__ import annotations\nx: l.gone = 1\n"}) {
    EXPECT_THAT(with(std::string("import lib as l\n") + use), IsEmpty()) << use;
  }
}

TEST_F(Imports, ADynamicModuleNeverLacksAName) {
  for (const char* lib :
       {"def __getattr__(name): pass\n", "def f():\n  globals()['x'] = 1\n", "from posix import *\n",
        "def f():\n  global gone\n", "import sys\nm = sys.modules[__name__]\n", "exec('x = 1')\n",
        "if x:\n  gone = 1\n", "locals().update(y)\n", "for p in q:\n  locals()[p] = 1\n",
        "import sys\ndel sys.modules['lib']\n", "recreate(__name__, table)\n", "def broken(:\n\n"}) {
    EXPECT_THAT(with("from lib import gone\n", lib), IsEmpty()) << lib;
  }
}

TEST_F(Imports, AStarHonoursALiteralAll) {
  write({{"lib/core.py", "__all__ = ['shown']\nshown = hidden = 1\n"}});
  EXPECT_THAT(with("from lib import shown\n", "from .core import *\n"), IsEmpty());
  EXPECT_THAT(with("from lib import hidden\n", "from .core import *\n"), k_drift);
}

TEST_F(Imports, ATableThatGetattrRaisesForCondemnsItsKeys) {
  const std::string lib =
      "_info = [('early', 1)]\n_info = [('gone', 1)]\nformer = {n: m for n, m in _info}\n"
      "def __getattr__(attr):\n  if attr in former:\n    raise AttributeError(former[attr])\n  return "
      "find(attr)\n";
  EXPECT_THAT(with("import lib\nlib.gone\n", lib), k_drift);
  EXPECT_THAT(with("import lib\nlib.early\n", lib), IsEmpty());
}

TEST_F(Imports, AGetattrForAFewNamesLeavesTheOthersMissing) {
  const std::string hook =
      "def __getattr__(name):\n  if name == 'old':\n    return 1\n  elif name in TABLE:\n    return 2\n  "
      "raise AttributeError(name)\n";
  EXPECT_THAT(with("from lib import old, listed\n", "TABLE = {'listed': 1}\n" + hook), IsEmpty());
  EXPECT_THAT(with("from lib import gone\n", "TABLE = {'listed': 1}\n" + hook), k_drift);
  for (const char* table : {"TABLE = {}\n", "TABLE = {'a': 1}\nTABLE[x] = 2\n",
                            "TABLE = {'a': 1}\ndef add(x):\n  TABLE[x] = 2\n"}) {
    EXPECT_THAT(with("from lib import gone\n", table + hook), IsEmpty()) << table;
  }
}

TEST_F(Imports, ATopLevelStubClosesAnOpenPackage) {
  write({{"lib/__init__.pyi", "listed: int\n"}});
  EXPECT_THAT(with("from lib import gone\n", "def __getattr__(name): pass\n"), k_drift);
  write({{"lib/cool.py", "def starred(): pass\n__all__ = (starred.__name__,)\n"}});
  EXPECT_THAT(with("from lib import starred\n", "from .cool import *\n"), IsEmpty());
  EXPECT_THAT(with("from lib import listed\n", "def __getattr__(name): pass\n"), IsEmpty());
}

TEST_F(Imports, ASwallowedMissIsAnErrorOnlyAfterThePackageWorked) {
  EXPECT_THAT(with("try:\n  import lib\n  from lib.util import x\nexcept Exception:\n  pass\n"),
              ElementsAre(HasSubstr("the failure is swallowed")));
  EXPECT_EQ(report().findings[0].evidence[1].line, 4U);
  EXPECT_THAT(with("try:\n  from lib.util import x\nexcept ImportError:\n  pass\n"), IsEmpty());
  EXPECT_THAT(with("try:\n  import lib\n  lib.gone\nexcept AttributeError:\n  pass\n"), IsEmpty());
  EXPECT_THAT(
      with("try:\n  import lib\n  from lib import gone\nexcept ImportError:\n  from lib import kept\n"),
      IsEmpty());
  EXPECT_THAT(with("import contextlib\nwith contextlib.suppress(ImportError):\n  import absent\n"),
              IsEmpty());
}

TEST_F(Imports, AHandlerMustMatchAndNotRaiseAgain) {
  EXPECT_THAT(with("try:\n  from lib import gone\nexcept ValueError:\n  pass\n"), k_drift);
  EXPECT_THAT(with("try:\n  from lib import gone\nexcept ModuleNotFoundError:\n  pass\n"), k_drift);
  EXPECT_THAT(
      with("try:\n  from lib import gone\nexcept ImportError as e:\n  raise RuntimeError('no') from e\n"),
      k_drift);
  EXPECT_THAT(with("try:\n  import absent\nexcept ImportError:\n  from lib import gone\n"), k_drift);
}

TEST_F(Imports, AFaultBehindTheFirstIsReportedAfterIt) {
  EXPECT_THAT(with("import absent\nfrom lib import gone\n"),
              ElementsAre(StartsWith("error module-not-found"), StartsWith("error api-drift")));
}

TEST_F(Imports, ManyVictimsOfOneCauseAreOneFinding) {
  install("other", "1.0", {{"other/__init__.py", "from lib import lost\n"}});
  EXPECT_THAT(with("from lib import gone\n"), ElementsAre(HasSubstr("also missing: lib.lost")));
}

TEST_F(Imports, AnOptionalPartWithoutItsDependencyIsAWarningUnlessItIsRequired) {
  const Files modules = {{"app/__init__.py", "\n"},
                         {"app/plot/__init__.py", "import absent\n"},
                         {"app/tests/__init__.py", "import pytest\n"}};
  install("app", "1.0", modules);
  EXPECT_THAT(
      findings(),
      ElementsAre("warning module-not-found: the optional app.plot needs absent, which was never installed"));
  install("app", "1.0", modules, "Requires-Dist: absent>=2\n");
  EXPECT_THAT(findings(), ElementsAre(StartsWith("error module-not-found")));
  EXPECT_EQ(first_command(), "/env/bin/python -m pip install absent>=2");
}

TEST_F(Imports, DriftInASubpackageIsAnErrorUnlessThatPartIsOptional) {
  const Files modules = {{"app/__init__.py", "\n"}, {"app/part/__init__.py", "from lib import gone\n"}};
  install("lib", "2.0", {{"lib.py", "\n"}});
  install("app", "1.0", modules);
  EXPECT_THAT(findings(), k_drift);
  install("shell", "1.0", {{"shell.py", "\n"}}, "Requires-Dist: app\n");
  EXPECT_THAT(findings(), ElementsAre(StartsWith("warning api-drift")));
  install("app", "1.0", modules, "Requires-Dist: lib\n");
  EXPECT_THAT(findings(), k_drift);
}

TEST_F(Imports, OnlyWhatANamedImportReachesIsAnError) {
  with("from lib import gone\n");
  EXPECT_THAT(findings({"lib"}), IsEmpty());
  EXPECT_THAT(findings({"app"}), k_drift);
  EXPECT_THAT(findings({"apq"}),
              ElementsAre("error module-not-found: apq is not installed; did you mean app?"));
}

TEST_F(Imports, ModulesThatAPackageSuppliesItselfAreNotMissing) {
  EXPECT_THAT(with("import lib.moves\n", "import sys\nsys.modules[__name__ + '.moves'] = sys\n"), IsEmpty());
  EXPECT_THAT(with("import lib.gone\n", "import sys\nsys.modules[__name__ + '.moves'] = sys\n"), k_drift);
  EXPECT_THAT(with("import lib.moved\n", "def pick():\n  globals().update(build.__dict__)\n"), IsEmpty());
  write({{"lib/_build.py", "import sys\nsys.meta_path.append(Finder())\n"}});
  EXPECT_THAT(with("from lib import anything\n", "from . import _build\n"), IsEmpty());
}

TEST_F(Imports, ALazyPackageStillLacksAModuleButAnAliasDoesNot) {
  const std::string lib = "import sys\nsys.modules[__name__] = stand_in\n";
  EXPECT_THAT(with("import lib.gone\n", lib), IsEmpty());
  write({{"lib/a.py", ""}, {"lib/b.py", ""}, {"lib/c.py", ""}, {"lib/d.py", ""}});
  EXPECT_THAT(with("import lib.gone\n", lib), k_drift);
}

TEST_F(Imports, AVendoredDirectoryCompletesANamespace) {
  write({{"space/present/__init__.py", "\n"}, {"lib/_vendor/space/text/__init__.py", "\n"}});
  EXPECT_THAT(with("import lib\nimport space.text\n", "import sys\nsys.path.append(directory)\n"), IsEmpty());
  EXPECT_THAT(with("import space.text\n"),
              ElementsAre(HasSubstr("imports space.text, which is not installed")));
}

TEST_F(Imports, AStraySecondPackageOfAWheelIsNoError) {
  install("app", "1.0",
          {{"app/__init__.py", "\n"}, {"app_src/native/__init__.py", "from .built import x\n"}});
  EXPECT_THAT(findings(), IsEmpty());
}

TEST_F(Imports, APlugInForSomethingAbsentIsNoErrorWhereAnotherPackageBroughtIt) {
  install("plot-inline", "1.0", {{"plot_inline/__init__.py", "import plot\n"}});
  EXPECT_THAT(findings(), ElementsAre(StartsWith("error module-not-found")));
  install("shell", "1.0", {{"shell.py", "\n"}}, "Requires-Dist: plot-inline\n");
  EXPECT_THAT(findings(), IsEmpty());
  EXPECT_EQ(report().count(Severity::note), 1U);
}

TEST_F(Imports, AFileThatCannotBeParsedIsUnknown) {
  EXPECT_THAT(with("import absent\nx = (\n"), IsEmpty());
  EXPECT_EQ(report().unknown.at(0).what, site + "/app/__init__.py");
}

class Python2 : public FakeEnvironment {
 protected:
  Python2() : FakeEnvironment("2.7") {}
};

TEST_F(Python2, LooksBesideTheImporterFirst) {
  write({{"app/__init__.py", "print 'hello'\nimport sibling\n"}, {"app/sibling.py", "\n"}});
  EXPECT_THAT(findings(), IsEmpty());
  write({{"app/__init__.py", "from __future__ import absolute_import\nimport sibling\n"}});
  EXPECT_THAT(findings(), ElementsAre(HasSubstr("imports sibling, which is not installed")));
}

}  // namespace
}  // namespace stackmend
