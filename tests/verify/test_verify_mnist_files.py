"""`--mnist` takes the files as people have them, and says what a bad one is."""

import gzip
import io
import struct
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from verify_support import Stack

IMAGES = "train-images-idx3-ubyte"
HEADER = struct.pack(">4I", 0x803, 60000, 28, 28)
ERROR_PAGE = b"<!DOCTYPE html>\n<html><head><title>503 Service Unavailable</title></head></html>"


@pytest.fixture(scope="module")
def empty(tmp_path_factory: pytest.TempPathFactory) -> Stack:
    """The files are read, and compared with the published ones, even where nothing can train on them."""
    folder = tmp_path_factory.mktemp("empty")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    return Stack(folder)


def zipped(files: dict[str, bytes]) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return packed.getvalue()


@pytest.mark.parametrize(
    ("layout", "archive", "given"),
    [
        ("{dashed}.gz", "", "."),
        ("{dotted}", "", "."),
        ("{dotted}.gz", "", "t10k-labels.idx1-ubyte.gz"),
        ("data/MNIST/raw/{dashed}", "", "."),
        ("{dashed}/{dotted}", "", "."),
        ("{dashed}/{dotted}", "archive.zip", "archive.zip"),
        ("mnist/{dashed}.gz", "download.zip", "."),
    ],
)
@pytest.mark.story("B5")
def test_a_layout_is_read(empty: Stack, mnist: Path, tmp_path: Path, layout: str, archive: str, given: str):
    files = {}
    for file in mnist.glob("*.gz"):
        name = layout.format(dashed=file.stem, dotted=file.stem.replace("-idx", ".idx"))
        files[name] = file.read_bytes() if name.endswith(".gz") else gzip.decompress(file.read_bytes())
    for name, data in ({archive: zipped(files)} if archive else files).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(data)
    done = empty.run("--mnist", tmp_path / given)
    # Undecided, since nothing here can train. Files that cannot be read give 2.
    assert (done.returncode, done.stderr) == (3, "")


BAD_FILES = {
    "cut": (
        IMAGES,
        HEADER + bytes(1000),
        "is truncated: it has 1016 bytes, and its header calls for 47040016",
    ),
    "cut in the header": (IMAGES, HEADER[:9], "is truncated"),
    "cut while packed": (f"{IMAGES}.gz", gzip.compress(HEADER + bytes(9999))[:-20], "is truncated"),
    "empty": (IMAGES, b"", "is empty"),
    "error page": (IMAGES, ERROR_PAGE, 'is an HTML page ("503 Service Unavailable")'),
    "error page as gzip": (f"{IMAGES}.gz", ERROR_PAGE, "is an HTML page"),
    "error page in UTF-16": (IMAGES, ERROR_PAGE.decode().encode("utf-16"), "is an HTML page"),
    "error page as zip": ("mnist.zip", ERROR_PAGE, "is an HTML page"),
    "cut in a zip": ("mnist.zip", zipped({IMAGES: HEADER}), "is truncated"),
    "pointer": (IMAGES, b"version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer"),
    "labels for images": (IMAGES, struct.pack(">2I", 0x801, 3) + bytes(3), "holds [3] values"),
    "nothing of that name": ("readme.txt", b"digits", "has no train-images-idx3-ubyte"),
}


@pytest.mark.parametrize("kind", BAD_FILES)
def test_a_bad_file_is_called_what_it_is(empty: Stack, tmp_path: Path, kind: str):
    name, data, message = BAD_FILES[kind]
    (tmp_path / name).write_bytes(data)
    done = empty.run("--mnist", tmp_path)
    assert done.returncode == 2 and message in " ".join(done.stderr.split())


def test_other_pictures_of_the_same_size_are_not_held_to_the_reference(empty: Stack, tmp_path: Path):
    with open(tmp_path / IMAGES, "wb") as file:
        file.write(HEADER)
        file.truncate(len(HEADER) + 60000 * 28 * 28)
    done = empty.run("--mnist", tmp_path)
    assert done.returncode == 2 and "differs from the published" in " ".join(done.stderr.split())
