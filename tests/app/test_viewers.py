"""The screens of the test for viewers."""

import pandas as pd
import pytest
from joint_files import write_classes
from playwright.sync_api import expect

from sktwmhi.datasets.answers import ANSWERS, read_answers

NAME = "=Zoë <b>"


@pytest.fixture
def tab(server, tabs):
    paths = sorted(write_classes(folder := server.project.folder, 4).glob("*/*.csv"))
    rows = [{"file": path.relative_to(folder), "label": path.parent.name} for path in paths]
    pd.DataFrame(rows).assign(event_seconds=0.4).to_csv(server.project.table, index=False)
    tab = tabs(server.address + "viewers")
    for field, text in {"viewer": NAME, "stops": "0,1", "count": "1"}.items():
        tab.fill(f"#{field}", text)
    return tab


def press(tab, name):
    tab.get_by_role("button", name=name).click()


def test_a_test_tells_the_browser_nothing_and_saves_guesses_and_marks(tab, server):
    tab.check("#marking")
    press(tab, "Start")
    expect(tab.locator("h1")).to_have_text(f"Test: {NAME}")
    heard = []
    tab.on("response", lambda response: heard.append(response))
    press(tab, "Begin")
    tab.keyboard.press("2")  # too early to count
    expect(tab.locator("#words")).to_have_text("What was the outcome?")
    tab.keyboard.press("1")
    expect(tab.locator("#moment")).to_be_focused()
    for key in ("Home", "Enter"):
        tab.keyboard.press(key)
    expect(tab.locator("#count")).to_have_text("2 of 2")
    tab.reload()
    assert ".csv" not in tab.content()
    press(tab, "Begin")
    press(tab, "arm")
    press(tab, "I can't say")
    answers = read_answers(server.project.folder / ANSWERS)
    assert sorted(answers["label"]) == ["arm", "leg"]
    assert answers[["viewer", "guess"]].to_numpy().tolist() == [[NAME, "arm"]] * 2
    assert answers["mark_seconds"].fillna(-1).tolist() == [0.4, -1]
    for action in ("film", "answer"):
        headers = [r.headers | {"date": ""} for r in heard if r.url.endswith(action)]
        assert headers[0] == headers[-1]
    press(tab, "See the results")
    expect(tab.locator(".viewers tr").last).to_contain_text(f"{NAME} 50% of 2")
    expect(tab.locator("#viewer")).to_have_value(NAME)
    with tab.expect_download() as download:
        tab.get_by_role("link", name="Download the answers").click()
    assert download.value.path().read_bytes() == (server.project.folder / ANSWERS).read_bytes()


def test_training_shows_the_outcome_and_loses_no_guess(tab, server):
    tab.set_viewport_size({"width": 360, "height": 640})
    tab.check("#training")
    press(tab, "Start")
    press(tab, "Begin")
    tab.route("**/answer", lambda route: route.abort(), times=1)
    press(tab, "leg")
    press(tab, "Try again")
    press(tab, "Slowly")
    (label,) = read_answers(server.project.folder / ANSWERS)["label"]
    verdict = "✓ Yes" if label == "leg" else "✗ No"
    expect(tab.locator("#verdict")).to_have_text(f"{verdict}, it was “{label}”")
    tab.wait_for_function("() => film.playbackRate < 1 && film.duration > 2")
    assert tab.evaluate("document.documentElement.scrollWidth") == 360
    press(tab, "Next")
    expect(tab.locator("#words")).to_have_text("What was the outcome?")
    assert tab.evaluate("film.playbackRate") == 1


def test_an_empty_project_and_a_round_that_is_over_say_what_to_do(server, tabs):
    tab = tabs(server.address + "rounds/old/")
    expect(tab.locator("h2")).to_have_text("Label the repetitions first")
