"""Review, with two players in view: nothing but the person changes the person's work."""

import json
import threading
from dataclasses import replace

import pytest
from gestures import middle, swipe
from playwright.sync_api import expect
from projects import STROKES, Finder, put_rally
from screens import loaded, press, saved, type_label

from sktwmhi import ClipError, load_clips
from sktwmhi.datasets.tables import read_table
from sktwmhi.workflows.project.finding import find


@pytest.fixture
def finder(server, monkeypatch):
    put_rally(server.project.folder, "a.mp4")
    server.project.edit({"settings": {"suggest": False}})
    return Finder(monkeypatch)


@pytest.fixture
def tab(server, finder, tabs):
    find(server.project)
    loaded(tab := tabs(server.address + "review"))
    return tab


def rows(tab, server):
    """Return the time and the label of each repetition that a report would be given."""
    table = saved(tab, server.project).query("dropped == ''")
    return list(zip(table.event_seconds.astype(float), table.label, strict=True))


def labels(tab, server):
    return "".join(label or "-" for _, label in rows(tab, server))


def search(tab, server, pick=None, holds=None):
    saved(tab, server.project)
    tab.goto(server.address)
    if pick:
        tab.click(".pick")
        tab.click(f"[data-side={pick}]")
    if holds:
        tab.select_option(".many", label=holds)
    tab.click("#find")
    tab.wait_for_url("**/review")
    loaded(tab)


def label_all(tab):
    type_label(tab, "x")
    type_label(tab, "y")
    press(tab, "1 2 1")


def add_at(tab, share):
    lane = tab.locator("#timeline").bounding_box()
    tab.mouse.click(lane["x"] + share * lane["width"], lane["y"] + 5)
    press(tab, "a")


def test_a_new_search_of_the_same_player_moves_and_doubles_nothing(tab, server):
    label_all(tab)
    x, y = middle(tab.locator("#near .current"))
    swipe(tab, (x, y), (x + 200, y))
    before = rows(tab, server)
    assert before[-1][0] > STROKES["left"][-1] + 0.6
    search(tab, server, pick="near")
    assert rows(tab, server) == before
    assert set(read_table(server.project.table).follow) == {"near"}


def test_each_player_keeps_their_own_rows(tab, server):
    label_all(tab)
    left = rows(tab, server)
    search(tab, server, pick="right")
    expect(tab.locator("#notes")).to_contain_text("another athlete's")
    tab.goto(server.address)
    tab.click(".toggle")
    for _ in range(2):
        tab.get_by_label("Leave this video out").click()
        saved(tab, server.project)
    tab.click("#to-review")
    loaded(tab)
    expect(tab.locator("#rows tr")).to_have_count(4)
    press(tab, "2 " * 7)  # more often than there are rows
    add_at(tab, 0.6)
    press(tab, "1")
    assert labels(tab, server) == "yyyxy"
    assert {clip.follow for clip in load_clips(server.project.table).clips} == {"right"}
    search(tab, server, pick="left")
    assert rows(tab, server) == left


def test_a_search_that_fails_sets_nothing_aside(tab, server, finder):
    label_all(tab)
    before = rows(tab, server)
    finder.search = lambda one: ClipError("a.mp4: nobody can be found.")
    search(tab, server, pick="far")
    expect(tab.locator("#notes")).to_contain_text("nobody can be found")
    assert rows(tab, server) == before


def test_an_event_that_is_added_before_the_first_search_is_kept(server, finder, tabs):
    loaded(tab := tabs(server.address + "review"))
    add_at(tab, 0.38)
    type_label(tab, "x")
    (added,) = rows(tab, server)
    search(tab, server, pick="left")
    assert labels(tab, server) == "--x---" and added in rows(tab, server)


def test_one_attempt_and_back_leaves_a_label_on_its_stroke(tab, server):
    type_label(tab, "x")
    first = rows(tab, server)[0]
    search(tab, server, holds="One attempt")
    assert rows(tab, server) == [first]
    search(tab, server, holds="Many repetitions")
    assert rows(tab, server)[0] == first and labels(tab, server) == "x----"


def test_a_label_that_is_pressed_as_a_search_ends_stays_where_it_was_seen(tab, server, monkeypatch):
    seen = rows(tab, server)[0][0]
    tab.route("**/sync", lambda route: None)
    type_label(tab, "x")
    monkeypatch.setitem(STROKES, "left", STROKES["left"][1:])  # this search misses that stroke
    server.project.edit({"video:a.mp4": {"follow": "near"}})
    find(server.project)
    tab.unroute("**/sync")
    assert rows(tab, server)[0] == (seen, "x") and labels(tab, server) == "x----"


def test_corrections_improve_the_proposals_and_nothing_else(tab, server, finder):
    type_label(tab, "x")
    finder.slip, before = 0, rows(tab, server)
    press(tab, "c")
    expect(tab.locator("#improved")).to_contain_text("3 proposals changed")
    after, early = rows(tab, server), before[1][0] - STROKES["left"][1]
    assert after[:2] == before[:2]
    assert [t - early for t, _ in after[2:]] == pytest.approx(STROKES["left"][2:], abs=1e-3)
    press(tab, "ArrowRight x")
    expect(tab.locator("#improved")).to_contain_text("1 proposal changed")
    (asked,) = finder.asked[-1]
    assert (asked.examples, asked.dropped) == ((after[1][0],), (after[2][0],))
    expect(tab.locator("#rows tr")).to_have_count(4)


def test_a_withdrawn_proposal_stays_while_it_is_watched(tab, server, finder):
    last, may_end = rows(tab, server)[-1][0], threading.Event()
    finder.meanwhile = may_end.wait
    press(tab, "x ArrowRight ArrowRight ArrowRight")  # after a drop, the last one isn't found again
    may_end.set()
    expect(tab.locator("#improved")).to_contain_text("changed")
    assert len(rows(tab, server)) == 3
    type_label(tab, "x")
    assert rows(tab, server)[-1] == (last, "x") and labels(tab, server) == "---x"


def test_all_earlier_moves_one_recordings_events_and_checks_none(tab, server):
    put_rally(server.project.folder, "b.mp4")
    find(server.project)
    expect(tab.locator("#rows tr")).to_have_count(10)
    before = rows(tab, server)
    press(tab, "[")
    shifts = [30 * (a - b) for (a, _), (b, _) in zip(rows(tab, server), before, strict=True)]
    assert shifts == pytest.approx([-1] * 5 + [0] * 5, abs=0.01)
    assert set(read_table(server.project.table).confidence) == {"0.90"}
    moved = rows(tab, server)[:5]
    server.project.edit({"video:a.mp4": {"follow": "near"}})
    find(server.project)
    assert rows(tab, server)[:5] == moved


def test_a_suggestion_brings_no_renamed_label_back(tab, server, monkeypatch):
    once = iter([[(id_, "crsos") for id_ in server.project.read().rows]])
    stop = threading.Event()

    def suggestions(project):
        """Suggest once, and then take as long as learning can."""
        return next(once, None) or stop.wait(120) * []

    monkeypatch.setattr("sktwmhi.app.session.suggestions", suggestions)
    type_label(tab, "crsos")
    tab.check("#suggest")
    expect(tab.locator("#accept")).to_contain_text("crsos")
    tab.click("#edit-labels")
    tab.get_by_label("Name of crsos").fill("cross")
    tab.get_by_text("Done").click()
    press(tab, "y")
    stop.set()
    assert labels(tab, server) == "cross----" and server.project.read().labels == ["cross"]


def test_undo_leaves_another_tabs_later_label_and_can_be_redone(tab, server, tabs):
    other = tabs(tab.url)
    type_label(tab, "x")
    press(tab, "1")
    saved(tab, server.project)
    type_label(other, "y")
    saved(other, server.project)
    press(tab, "u u")
    assert labels(tab, server) == "y----"
    expect(tab.locator("#message")).to_contain_text("changed again since")
    press(tab, "r r")
    assert labels(tab, server) == "yx---"


def test_two_tabs_that_add_labels_at_once_keep_their_number_keys(tab, server, tabs):
    other = tabs(tab.url)
    other.route("**/sync", lambda route: None)  # so that it has not heard of the first label
    type_label(tab, "x")
    saved(tab, server.project)
    press(other, "ArrowRight")
    type_label(other, "y")
    other.unroute("**/sync")
    for one in (tab, other):
        expect(one.locator("#labels .one-line")).to_have_text(["x", "y"])
    saved(other, server.project)
    assert server.project.read().labels == ["x", "y"]


def test_a_tap_that_slips_chooses_an_event_and_does_not_move_it(tab, server):
    before = rows(tab, server)
    x, y = middle(tab.locator("#timeline .mark").nth(2))
    tab.mouse.move(x, y)
    tab.mouse.down()
    tab.mouse.move(x + 8, y, steps=4)
    tab.mouse.up()
    expect(tab.locator("#heading")).to_have_text("3 of 5")
    x, y = middle(tab.locator("#timeline .mark").nth(3))
    swipe(tab, (x, y), (x - 12, y + 3))
    expect(tab.locator("#heading")).to_have_text("4 of 5")
    assert rows(tab, server) == before


def test_the_keyboard_reaches_and_presses_everything(tab, server):
    tab.click("#length")
    window = tab.input_value("#length")
    press(tab, "ArrowRight")
    assert (tab.inner_text("#heading"), tab.input_value("#length")) == ("2 of 5", window)
    press(tab, "ArrowUp")
    assert float(tab.input_value("#length")) == pytest.approx(float(window) + 0.05)
    tab.focus("#next")
    press(tab, "Space")
    assert tab.inner_text("#heading") == "3 of 5"
    tab.click("#next")
    press(tab, "Space")
    assert (tab.inner_text("#heading"), tab.inner_text("#play span")) == ("4 of 5", "Play")
    tab.get_by_text("Download the table").focus()
    press(tab, "Tab Tab Enter")
    assert tab.inner_text("#heading") == "2 of 5"


def test_a_measured_outcome_is_typed_straight_in(tab, server):
    speeds = ["92.5", "101", "0.8", "19", "88"]
    for speed in speeds:
        tab.evaluate("document.activeElement.blur()")
        tab.keyboard.type(f"{speed}\n")
    saved(tab, server.project)
    assert load_clips(server.project.table).target.tolist() == list(map(float, speeds))
    tab.goto(server.address + "report")
    expect(tab.locator(".tag")).to_have_text("Measurements 5")


def test_a_label_among_3000_rows_is_answered_with_that_row_alone(tab, server):
    with server.project.changing() as state:
        row = next(iter(state.rows.values()))
        for number in range(3000):
            time = round(1 + number / 300, 4)
            times = {"start": time - 0.5, "event": time, "end": time + 0.5, "proposed": time}
            state.rows[f"r{number}"] = replace(row, **times)
    tab.reload()
    with tab.expect_response(
        lambda response: '"label":"x"' in (response.request.post_data or "")
    ) as sent:
        type_label(tab, "x")
    answer = sent.value.body()
    assert len(answer) < 2000 and len(json.loads(answer)["changes"]) == 2
    assert tab.locator("#timeline .mark").count() < 300
    tab.click("#page-on")
    expect(tab.locator("#rows button").first).to_have_text("101")
    expect(tab.locator("#rows tr")).to_have_count(100)


def test_no_button_moves_as_one_goes_from_event_to_event(tab):
    type_label(tab, "x")
    places = "[...editor.querySelectorAll('button')].map(b => [b.offsetLeft, b.offsetTop])"
    before = tab.evaluate(places)
    for keys in ("1", "x", "ArrowLeft", "Space", ". ."):
        press(tab, keys)
        assert tab.evaluate(places) == before
    tab.set_viewport_size({"width": 390, "height": 800})
    box = tab.locator("#labels button").bounding_box()
    assert box["y"] + box["height"] < 800  # a phone shows the film and the labels together
