import tomllib
from pathlib import Path

from support import ROOT

SETUP = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]


def folder_of(package):
    root = max(
        (name for name in SETUP["package-dir"] if f"{package}.".startswith(f"{name}.")), key=len
    )
    return Path(ROOT, SETUP["package-dir"][root], *package.removeprefix(root).split("."))


def test_the_wheel_lists_every_source_and_data_file():
    """A file left off the lists works in a checkout, and is missing only once installed."""
    listed = {file for package in SETUP["packages"] for file in folder_of(package).glob("*.py")}
    for package, patterns in SETUP["package-data"].items():
        listed |= {file for pattern in patterns for file in folder_of(package).glob(pattern)}
    present = {
        file
        for folder in SETUP["package-dir"].values()
        for file in (ROOT / folder).rglob("*")
        if file.is_file() and "__pycache__" not in file.parts and file.resolve() == file
    }
    assert present - listed == set()
