"""The small projects that several builds share."""

UNUSED = "int main(void) { int spare; return 0; }\n"
OPTIONAL = "#include <cstddef>\n#include <optional>\nint main() { std::optional<int> x; return x ? 1 : 0; }\n"
CMAKE = "cmake_minimum_required(VERSION 3.16)\nproject(a {})\n{}\n"

# A library in a folder that nothing names.
GREET = {
    "../odd/place/include/greet/greet.h": "int greet_answer(void);\n",
    "../odd/greet.c": "int greet_answer(void) { return 42; }\n",
    "a.c": "#include <greet/greet.h>\nint main(void) { return greet_answer() != 42; }\n",
}
MAKE_GREET = "cd ../odd; mkdir -p place/lib; gcc -shared -fPIC greet.c -o place/lib/libgreet.so"

# A library with the old std::string, as PyTorch's wheels long had.
OLD_STRINGS = {
    "../old/old.cc": "#include <string>\nint length(const std::string& text) { return text.size(); }\n",
    "a.cc": '#include <string>\nint length(const std::string&);\nint main() { return length("ab") != 2; }\n',
}
MAKE_OLD_STRINGS = "g++ -shared -fPIC -D_GLIBCXX_USE_CXX11_ABI=0 ../old/old.cc -o ../old/libold.so"


def package(setup: str, requires: str = '"setuptools"') -> dict[str, str]:
    return {
        "pyproject.toml": f'[build-system]\nrequires = [{requires}]\nbuild-backend = "setuptools.build_meta"\n',
        "setup.py": f"from setuptools import Extension, setup\n{setup}\n",
    }


EXTENSION = """#include <Python.h>
static struct PyModuleDef module = {PyModuleDef_HEAD_INIT, "a"};
PyMODINIT_FUNC PyInit_a(void) { int spare; return PyModule_Create(&module); }
"""
