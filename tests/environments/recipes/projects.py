"""The user's own code: small projects, and extension modules compiled against real libraries."""

import shlex
from dataclasses import dataclass
from pathlib import PurePath
from textwrap import dedent

from recipes.files import Write
from recipes.folders import Folders
from recipes.tools import run


def setuptools_project(folder: str) -> Write:
    return Write(
        f"{folder}/pyproject.toml",
        f"""
        [build-system]
        requires = ["setuptools>=64"]
        build-backend = "setuptools.build_meta"

        [project]
        name = "{PurePath(folder).name}"
        version = "1.0"
        """,
    )


@dataclass(frozen=True)
class Extension:
    """Compiles `package._native` for Debian's Python. Importing it runs `on_import`."""

    package: str
    declarations: str
    on_import: str
    flags: str

    def apply(self, folders: Folders) -> None:
        source = folders.outside / f"{self.package}.cpp"
        source.write_text(
            dedent(f"""
                #include <Python.h>
                {self.declarations}
                static PyModuleDef module = {{PyModuleDef_HEAD_INIT, "_native"}};
                PyMODINIT_FUNC PyInit__native() {{
                    {self.on_import};
                    return PyModule_Create(&module);
                }}
                """)
        )
        package = folders.site / self.package
        package.mkdir(exist_ok=True)
        headers = f"-I/usr/include/{folders.site.parent.name}"
        flags = [folders.expand(flag) for flag in shlex.split(self.flags)]
        run("g++", "-std=c++17", "-shared", "-fPIC", headers, source, "-o", package / "_native.so", *flags)
