import shutil
import threading

import pytest
from films import arm, encode, strokes
from playwright.sync_api import expect
from screens import loaded

from sktwmhi.app.server import Server
from sktwmhi.workflows.project.finding import find
from sktwmhi.workflows.project.folder import Project

PATIENCE = 120_000  # milliseconds, for a busy machine; they cost nothing where all is well


@pytest.fixture(scope="session")
def practice(tmp_path_factory):
    """Six strokes, of which every second is a small one, in a codec that browsers don't play."""
    angles = strokes([1.2, 5.6, 10], 14) + 0.6 * (strokes([3.4, 7.8, 12.2], 14) - 0.5)
    path = tmp_path_factory.mktemp("camera") / "=day <b>1, é.avi"
    return encode(path, arm(angles), codec="mpeg4")


@pytest.fixture
def server(tmp_path):
    server = Server(tmp_path / "project", port=0, n_jobs=1)
    server.project = server.session.project
    thread = threading.Thread(target=server.run)
    thread.start()
    yield server
    server.stop()
    thread.join()


@pytest.fixture
def tabs(browser):
    """Give tabs, and fail the test if a script throws or a request leaves this computer."""
    context, faults = browser.new_context(viewport={"width": 1100, "height": 1600}), []
    context.set_default_timeout(PATIENCE)
    expect.set_options(timeout=PATIENCE)

    def open_tab(address):
        tab = context.new_page()
        tab.on("pageerror", lambda error: faults.append(str(error)))
        tab.on("dialog", lambda dialog: dialog.accept("30"))
        tab.goto(address)
        return tab

    local = ("http://127.0.0.1:", "blob:", "data:")
    context.on("request", lambda sent: sent.url.startswith(local) or faults.append(sent.url))
    yield open_tab
    context.close()
    assert faults == []


@pytest.fixture(scope="session")
def searched(practice, tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("searched"))
    shutil.copy(practice, project.folder)
    find(project)
    return project.folder


@pytest.fixture
def reviewing(server, searched, tabs):
    shutil.copytree(searched, server.project.folder, dirs_exist_ok=True)
    loaded(tab := tabs(server.address + "review"))
    return tab
