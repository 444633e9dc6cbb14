"""Fixtures for the tests and for the docstring examples."""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NoReturn

import pytest

# With a folder named, nothing is ever fetched. `make test` fills this one.
os.environ["SKTWMHI_MODELS"] = str(
    Path(os.environ.get("SKTWMHI_MODELS") or Path(__file__).parent / ".models").resolve()
)


def lacking(reason: str) -> NoReturn:
    """Skip a test that lacks something from outside, or fail it where nothing may be skipped."""
    if os.environ.get("SKTWMHI_NO_SKIPS"):
        pytest.fail(reason)
    pytest.skip(reason)


@pytest.fixture(scope="session", autouse=True)
def _private_cache(tmp_path_factory: pytest.TempPathFactory) -> None:
    os.environ["SKTWMHI_CACHE"] = str(tmp_path_factory.mktemp("cache"))
    os.environ["MPLBACKEND"] = "agg"


@pytest.fixture(autouse=True)
def _examples_write_to_scratch(request: pytest.FixtureRequest) -> None:
    if isinstance(request.node, pytest.DoctestItem):
        request.getfixturevalue("monkeypatch").chdir(request.getfixturevalue("tmp_path"))


@pytest.fixture(scope="session")
def shared() -> Path:
    """Return the folder of real clips and odd videos, which are not part of the project."""
    folder = Path(os.environ.get("SKTWMHI_SHARED") or Path(__file__).parents[1] / "shared")
    if not (folder / "clips").is_dir():
        lacking("The real clips are absent; set SKTWMHI_SHARED to their folder.")
    return folder


@pytest.fixture(scope="session")
def imagenet() -> None:
    """Make sure that the ImageNet VGG16 weights are at hand."""
    from sktwmhi import InputError
    from sktwmhi.nets.hub import IMAGENET, hub_file

    try:
        hub_file(IMAGENET, "model.safetensors")
    except InputError as error:
        lacking(str(error))


@pytest.fixture(scope="session")
def body_model() -> None:
    """Make sure that the body model's files are at hand."""
    from sktwmhi.body import BodyUnavailableError, model_files

    try:
        model_files()
    except BodyUnavailableError as error:
        lacking(f"{error} `make test` provides the files.")


@pytest.fixture(scope="module")
def browser() -> Iterator[Any]:
    """Start headless Chromium."""
    from playwright.sync_api import sync_playwright

    program = shutil.which("chromium") or shutil.which("google-chrome")
    if program is None:
        lacking("Chromium is not on the PATH.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-quic"])


@pytest.fixture
def page(browser: Any) -> Iterator[Any]:
    """Open a tab, and fail the test if a script throws or a request goes to the network."""
    context = browser.new_context(offline=True)
    tab = context.new_page()
    faults: list[str] = []
    tab.on("pageerror", lambda error: faults.append(str(error)))
    tab.on("request", lambda request: request.url.startswith("http") and faults.append(request.url))
    yield tab
    context.close()
    assert faults == []
