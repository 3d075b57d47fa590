#include <gmock/gmock.h>

#include "base/text.h"
#include "formats/python/effects.h"
#include "knowledge/python_facts.h"

namespace stackmend::python {
namespace {

// The line of the import that follows the code, or 0 if the code does not parse.
uint32_t line_after(const std::string& code) {
  const std::string source = code + "\nimport last\n";
  const SyntaxTree tree = parse(source);
  return tree.error_line == 0 && tree.root->last->kind == NodeKind::import ? tree.root->last->line : 0;
}

TEST(PythonSyntax, ReadsEveryDialect) {
  for (const std::string code : {"print 'a', `b`",
                                 "exec 'x' in d",
                                 "try:\n\tpass\nexcept A, e:\n\tpass",
                                 "x = 0777L <> 1e-5j",
                                 "def f((a, b), c=1): pass",
                                 "x = f\"{d[\"k\"]:'>{w}} {{\"",
                                 "x = rf'\\{y}' b'\\''",
                                 "def f():\n  s = '''\nimport no\n'''\n  return (1,\n2)",
                                 "match x:\n  case [a, *_] if a: pass",
                                 "match = case = type = 1",
                                 "type A[T] = list[T]",
                                 "class C[T](B, k=1): x: int = 1",
                                 "with (a as b, c as d): pass",
                                 "async def f(a, /, *, b: int = 1) -> None: ...",
                                 "x = [y for y in z if y if w]",
                                 "x = a[1:2, ::3, ...]",
                                 "x = {**a, 'b': lambda c=1: c}",
                                 "if (y := 1): pass\nelif z: pass\nelse: pass",
                                 "x = 1 + \\\r\n  2\r",
                                 "try: pass\nexcept* E: pass",
                                 "@a.b(1)\n@c\nclass D: pass",
                                 "lazy import json",
                                 "from . import a",
                                 "from .import a",
                                 "from a. b import c",
                                 "from ..a.b import (c,)",
                                 "größe = 1"}) {
    EXPECT_EQ(line_after(code), std::count(code.begin(), code.end(), '\n') + 2U) << code;
  }
}

TEST(PythonSyntax, RefusesWhatIsNotPython) {
  for (const std::string code : {"x = (", "x = 'open", "def f():\n  return '''", "a b", "x = 1)", "$"})
    EXPECT_EQ(line_after(code), 0U) << code;
  EXPECT_EQ(line_after("x = " + std::string(100'000, '(') + std::string(100'000, ')')), 0U);
}

Effects effects_in(const SyntaxTree& tree) {
  return EffectFinder(python_facts().possible_load_calls, python_facts().windows_load_calls).effects_of(tree);
}

TEST(PythonEffects, AreFoundInBodiesButNotInStringsOrComments) {
  EXPECT_TRUE(effects_in(parse("def f():\n  sys.modules['a'] = b\n")).writes_sys_modules);
  EXPECT_FALSE(effects_in(parse("def f():\n  return sys.modules['a']\n")).writes_sys_modules);
  EXPECT_FALSE(effects_in(parse("def f():\n  'globals()'  # globals()\n")).defines_names_dynamically);
  EXPECT_THAT(parse("def f():\n  global a, b\n").global_names, testing::ElementsAre("a", "b"));
}

TEST(PythonEffects, GoByWhatANameIsBoundToAndNotByItsSpelling) {
  for (const char* code : {"from sys import path\npath.insert(0, a)", "import sys as s\ns.path.append(a)",
                           "def f():\n  from sys import path as p\n  p[:] = a",
                           "import sys\nsearched = sys.path\nsearched.extend(a)",
                           "from site import addsitedir as add\nadd(a)", "import os\nos.sys.path.append(a)"})
    EXPECT_TRUE(edits_sys_path(parse(code))) << code;
  for (const char* code :
       {"from os import path\npath.insert(0, a)", "mysys.path.append(a)", "from sys import path\nlen(path)"})
    EXPECT_FALSE(edits_sys_path(parse(code))) << code;
  EXPECT_EQ(effects_in(parse("from ctypes import CDLL as load\nload(a)")).load_calls.size(), 1U);
}

// The tokeniser looks at sixteen bytes at once.
void for_each_placement(const std::string& body, const std::function<void(const SyntaxTree&)>& examine) {
  for (size_t shift = 0; shift < 16; ++shift)
    examine(parse("def f():\n  " + std::string(shift + 1, 'x') + "\n" + body + "\ndef last(): pass\n"));
}

TEST(PythonSyntax, SkipsALongBodyToItsTrueEnd) {
  for (const std::string body :
       {"  s = '''\ndef no(): pass\n'''", "  s = '\"\"\"'\n  t = 1", "  # '''\n  t = 1",
        "  s = \"\"\"\\\"\"\"\ndef no(): pass\n\"\"\"", "  s = 'a\\\ndef no(): pass'", "  s = (1,\n2)",
        "# a comment\n\r\n  t = 1", "  def inner(): pass\n  class Inner: pass"}) {
    for_each_placement(body, [&](const SyntaxTree& tree) {
      ASSERT_EQ(tree.error_line, 0U) << body;
      ASSERT_EQ(tree.root->child(1), tree.root->last) << body;
      EXPECT_EQ(tree.root->last->text, "last") << body;
      EXPECT_EQ(tree.root->last->line, std::count(body.begin(), body.end(), '\n') + 4U) << body;
    });
  }
}

TEST(PythonSyntax, SkipsALongDocstringToItsTrueEnd) {
  std::string prose;
  for (int i = 0; i < 12; ++i) prose += "Calls CDLL(a).\ndef no(): pass\n";
  for (const std::string quotes : {"\"\"\"", "'''"}) {
    for (const std::string inside : {"", "a \" b ' c", "\"\" '' ", "\\\"\"\" \\''' "}) {
      const std::string body = join({"  ", quotes, prose, inside, prose, quotes, "\n  globals()"}, "");
      for_each_placement(body, [&](const SyntaxTree& tree) {
        ASSERT_EQ(tree.error_line, 0U) << inside;
        ASSERT_EQ(tree.root->child(1), tree.root->last) << inside;
        EXPECT_EQ(tree.root->last->line, std::count(body.begin(), body.end(), '\n') + 4U) << inside;
        EXPECT_THAT(effects_in(tree).load_calls, testing::IsEmpty()) << inside;
        EXPECT_TRUE(effects_in(tree).defines_names_dynamically) << inside;
      });
    }
    EXPECT_EQ(parse(join({"def f():\n  ", quotes, prose}, "")).error_line, 2U);
  }
}

TEST(PythonSyntax, CountsLinesThroughABodysBracketsAndStrings) {
  for (const std::string body :
       {"  s = '''\n  return (\n'''\n  t = (1,\n2)", "  s = 'a\\\n  return ('\n  t = (1,\n2)",
        "  if a:\n    return (1,\n2)\n  raise E", "  if a: pass\n  elif (1,\n2): pass\n  else: t = (1,\n2)",
        "  t = (1 if a\n  else 2,\n  without,\n  exception,\n3)", "  with a as b: t = (1,\n2)",
        "  return [\n  globals()]\n  global a\n  t = 1"}) {
    for_each_placement(body, [&](const SyntaxTree& tree) {
      ASSERT_EQ(tree.error_line, 0U) << body;
      EXPECT_EQ(tree.root->last->line, std::count(body.begin(), body.end(), '\n') + 4U) << body;
    });
  }
  for_each_placement(
      "  globals()\n  x = " + std::string(99, 'x') + "\n  global a\n  return 1\n  global b",
      [](const SyntaxTree& tree) { EXPECT_THAT(tree.global_names, testing::ElementsAre("a", "b")); });
}

TEST(PythonSyntax, SeesThatTheLastFunctionIsCutShort) {
  for (size_t shift = 0; shift < 200; ++shift) {
    const std::string start = "def f():\n  " + std::string(shift + 1, 'x') + "\n  if a:\n    return 1\n";
    EXPECT_EQ(parse(start + "  return g(a)").error_line, 0U);
    for (const char* end : {"  return g(a,", "  y = [\n    1,", "  y = '''\n  return 1", "  return 'a"})
      EXPECT_EQ(parse(start + end).error_line, 5U) << end;
  }
}

TEST(PythonSyntax, SkipsASignatureOrADecoratorToItsTrueEnd) {
  for (const std::string code :
       {"def g(a=')', b='(('):\n  pass", "def g(a=\"'\", b=')'):\n  pass", "def g(a='\\')'):\n  pass",
        "def g(\n  a,  # ):\n  b={1:\n2},\n) -> T[\n  U]:\r\n  pass", "def g(a): return {1:\n2}",
        "def g(a='''):\n'''):\n  pass", "@a(')',\n  b)\n@c  # (\ndef g(): pass",
        "class C:\n  a: T = [\n'[']\n  @b(\n1)\n  def g(self,\nb):\n    pass"}) {
    for_each_placement(code, [&](const SyntaxTree& tree) {
      ASSERT_EQ(tree.error_line, 0U) << code;
      ASSERT_EQ(tree.root->child(2), tree.root->last) << code;
      EXPECT_EQ(tree.root->last->line, std::count(code.begin(), code.end(), '\n') + 4U) << code;
    });
  }
  for (const char* code :
       {"def g(a=globals()):\n  pass", "@a(globals())\ndef g(): pass", "class C:\n  a = globals()"})
    for_each_placement(code, [&](const SyntaxTree& tree) {
      EXPECT_TRUE(effects_in(tree).defines_names_dynamically) << code;
    });
}

TEST(PythonEffects, AreFoundAfterLettersBeyondAscii) {
  for (const char* code : {"  库 = CDLL(a)", "  é.dlopen(a)", "def g(库=CDLL(a)):\n  pass"}) {
    for_each_placement(
        code, [&](const SyntaxTree& tree) { EXPECT_EQ(effects_in(tree).load_calls.size(), 1U) << code; });
  }
}

TEST(PythonEffects, AreEachFoundInABody) {
  for (const std::string code : {"sys.modules['a'] = b",
                                 "sys.path[:] = a",
                                 "__path__[:] = a",
                                 "__all__.append(a)",
                                 "globals()",
                                 "sys.setdlopenflags(a)",
                                 "E._convert_(a)",
                                 "CDLL(a)",
                                 "ffi.dlopen(a)",
                                 "a.load_library(b)",
                                 "load_nvidia_dynamic_lib(a)",
                                 "setattr(a, b, c)",
                                 "site.addsitedir(a)",
                                 "sys.path.extend(a)",
                                 "sys.path.append(a)",
                                 "sys.meta_path[0:0] = a",
                                 "__all__[:] = a",
                                 "__all__.extend(a)",
                                 "__path__.insert(0, a)",
                                 "E._convert(a)",
                                 "globals().update(a.__dict__)",
                                 "cdll.LoadLibrary(a)",
                                 "load_op_library(a)",
                                 "k.AddDllDirectory(a)",
                                 "k.SetDllDirectoryA(a)",
                                 "sys.path.insert(0, a)",
                                 "sys.modules.setdefault(a, b)",
                                 "sys.modules.get(__name__)",
                                 "sys.modules.update(a)",
                                 "os.environ['PATH'] = a",
                                 "os.add_dll_directory(a)",
                                 "k.LoadLibraryW(a)",
                                 "k.LoadLibraryA(a)",
                                 "k.LoadLibraryExW(a)",
                                 "k.LoadLibraryExA(a)",
                                 "k.SetDllDirectoryW(a)"}) {
    for_each_placement("  " + code,
                       [&](const SyntaxTree& tree) { EXPECT_NE(effects_in(tree), Effects()) << code; });
    for_each_placement("  # " + code,
                       [&](const SyntaxTree& tree) { EXPECT_EQ(effects_in(tree), Effects()) << code; });
  }
}

}  // namespace
}  // namespace stackmend::python
