"""The metadata says what the package needs and holds."""

import ast
import configparser
import subprocess
import sys
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import sktwmhi

ROOT = Path(__file__).parents[1]
PACKAGE = ROOT / "sktwmhi"
SETUP = configparser.ConfigParser()
SETUP.read(ROOT / "setup.cfg", encoding="utf-8")


def imported_modules():
    for path in PACKAGE.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name.split(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield node.module.split(".")[0]


def test_requirements_are_what_is_imported():
    lines = SETUP["options"]["install_requires"] + SETUP["options.extras_require"]["vivit"]
    required = {canonicalize_name(Requirement(line).name) for line in lines.strip().splitlines()}
    homes = packages_distributions()
    modules = set(imported_modules()) - sys.stdlib_module_names
    modules.add("openpyxl")  # pandas imports it to read a workbook
    assert {canonicalize_name(homes[module][0]) for module in modules} == required


@pytest.mark.parametrize(
    ("system", "machine", "python", "has_wheel"),
    [
        ("linux", "x86_64", "3.11", True),
        ("linux", "aarch64", "3.15", True),
        ("darwin", "arm64", "3.13", True),
        ("win32", "AMD64", "3.12", True),
        ("darwin", "x86_64", "3.12", False),
        ("win32", "ARM64", "3.12", False),
        ("linux", "armv7l", "3.11", False),
        ("linux", "x86_64", "3.16", False),
    ],
)
def test_torch_is_required_wherever_it_has_a_wheel(system, machine, python, has_wheel):
    place = {"sys_platform": system, "platform_machine": machine, "python_version": python}
    listed = map(Requirement, SETUP["options"]["install_requires"].strip().splitlines())
    names = {one.name for one in listed if not one.marker or one.marker.evaluate(place)}
    assert [name in names for name in ("torch", "torchvision", "skorch")] == [has_wheel] * 3


WITHOUT_TORCH = """
import sys
from importlib.machinery import PathFinder

class WithoutTorch(PathFinder):
    @classmethod
    def find_spec(cls, name, *rest):
        return None if name == "torch" else super().find_spec(name, *rest)

sys.meta_path[sys.meta_path.index(PathFinder)] = WithoutTorch
import pytest, sktwmhi
from sktwmhi import *
for name in dir(sktwmhi):
    getattr(sktwmhi, name)
with pytest.raises(ImportError, match="The networks need torch"):
    from sktwmhi import VGGClassifier
data = make_swings(8, size=48, random_state=0)
with pytest.raises(InputError, match="The networks need torch"):
    compare(data.clips, data.target, "c3d", cv=2)
print(len(compare(data.clips, data.target, "motion", cv=2)))
"""


def test_without_torch_only_the_networks_are_missing():
    assert subprocess.check_output([sys.executable, "-c", WITHOUT_TORCH], text=True).strip() == "1"


def test_every_file_is_packaged():
    patterns = ["*.py", *SETUP["options.package_data"]["*"].split(", ")]
    folders = [init.parent for init in PACKAGE.rglob("__init__.py")]
    packaged = {path for folder in folders for glob in patterns for path in folder.glob(glob)}
    files = {path for path in PACKAGE.rglob("[!.]*") if path.is_file() and path.suffix != ".pyc"}
    assert files - packaged == set()


def test_citation_and_changelog_name_this_version():
    version = sktwmhi.__version__
    assert f"\nversion: {version}\n" in (ROOT / "CITATION.cff").read_text(encoding="utf-8")
    assert f"\n## {version}\n" in (ROOT / "CHANGELOG.md").read_text(encoding="utf-8")
