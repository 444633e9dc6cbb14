import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from full_disk import full_disk
from tells import clear_tell, confounded_tell, no_tell, swings

from sktwmhi import Analysis, Report, load_model
from sktwmhi.datasets.folders import find_clips
from sktwmhi.output.tell.privacy import without_folders
from sktwmhi.output.tell.section import filmed_classes
from sktwmhi.tell.athletes import Finding

SCRIPT = "</script><img src=x onerror=oops()>"


def relabelled(classes):
    """Return the clear tell with its clips dealt out to other classes, and one misjudged."""
    tell, classes = clear_tell(), np.sort(classes)
    labels = np.arange(2 * len(classes)) % len(classes)
    guesses = np.r_[labels[:-1], len(classes) - 2]
    return replace(
        tell,
        clips=[tell.clips[index % 20] for index in range(len(labels))],
        names=[f"{index}{SCRIPT}" for index in range(len(labels))],
        classes=classes,
        target=classes[labels],
        predictions=classes[guesses],
        fold=labels,
        **{name: getattr(tell, name)[labels % 20] for name in ("events", "windows", "crops")},
        probabilities=np.eye(len(classes))[guesses],
        cue=None,
        typical=list(range(len(classes))),
    )


def show(page, result, folder):
    page.set_viewport_size({"width": 375, "height": 700})
    page.goto(Report(result).save(folder).as_uri())
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
    return page.inner_text("main"), json.loads((folder / "results.json").read_text())


def test_the_page_its_numbers_and_its_model(page, tmp_path):
    tell = clear_tell()
    text, results = show(page, tell, tmp_path)
    assert page.inner_text("#verdict") == results["verdict"] == tell.verdict
    parts = page.locator("section > div").evaluate_all("all => all.map(part => part.className)")
    assert [part.split()[-1] for part in parts] == [
        *("whether", "when", "where", "player", "confounds"),
        *("templates", "confusion", "misjudged", "analysed", "settings"),
    ]
    assert (results["accuracy"], results["peak"]) == (tell.accuracy, tell.peak)
    assert "Confounded" not in text and "order of filming is unknown" not in text
    assert sorted(path.name for path in tmp_path.rglob("*.png")) == [
        *("confusion.png", "cross.mhi.png", "cross.twmhi.png"),
        *("straight.mhi.png", "straight.twmhi.png"),
    ]
    np.testing.assert_array_equal(
        load_model(tmp_path / results["model"]).predict_proba(swings().clips[:2]),
        tell.classifier.predict_proba(swings().clips[:2]),
    )

    def state():
        films = page.locator(".player figure img").evaluate_all(
            "all => all.map(image => image.src)"
        )
        return films, page.inner_text("output")

    films, time = state()
    assert time == tell.clock.say(tell.peak)
    page.fill("input[type=range]", "40")
    later_films, time = state()
    assert len({*films, *later_films}) == 6 and time == "at the event"
    page.click(".play")
    page.wait_for_function("() => document.querySelector('input[type=range]').value === '2'")
    page.get_by_text("Pause").click()
    assert page.inner_text("output") != time and page.inner_text(".play") == "Play"
    page.emulate_media(media="print")
    assert page.is_hidden("input[type=range]") and page.is_visible(".heatmap")


def test_the_sheet_shows_every_clip_and_doubtful_events_first(page, tmp_path):
    clips = list(clear_tell().clips)
    clips[5] = replace(clips[5], found_by="sound", confidence=0.9)
    clips[7] = replace(clips[7], found_by="limbs", confidence=0.3)
    _, results = show(page, replace(clear_tell(), clips=clips), tmp_path)
    captions = page.locator(".sheet figcaption").all_inner_texts()
    assert len(captions) == 20 and captions[0].startswith("clip 7")
    assert "found by the limbs, confidence 0.30: doubtful" in captions[0]
    assert "found by the sound" in captions[6] and "as given" in captions[1]
    row = results["clips"][0]
    left, top, width, height = row["crop"]
    ends = swings().limbs["free arm"][0].reshape(-1, 2)
    assert np.all((ends > (left, top)) & (ends < (left + width, top + height))) and height < 90
    assert row["window"] == [0, 0.3333] and row["probability"] == row["probabilities"][row["label"]]


@pytest.mark.parametrize("folder", ["/home/some one/clips", "C:\\Users\\someone"])
def test_a_message_keeps_no_folder(folder):
    text = f"{folder}/a b.mp4 at 1 s: bad. See /var/cache/x, 1/30 s, a/b.mp4 or https://x.org/y/z."
    assert without_folders(text, [Path(folder)]) == (
        "a b.mp4 at 1 s: bad. See x, 1/30 s, a/b.mp4 or https://x.org/y/z."
    )


def test_no_evidence_shows_no_peak(page, tmp_path):
    text, results = show(page, no_tell(), tmp_path)
    assert page.locator(".when, .early, .heatmap, .cursor").count() == 0
    assert results["peak"] is None and results["heatmap_peak"] is None
    assert "order of filming is unknown" in text


def test_confounded_pictures_carry_the_warning(page, tmp_path):
    show(page, confounded_tell(), tmp_path)
    assert "confounded" in page.inner_text("#verdict.warning")
    assert page.locator(".heatmap, .description").count() == 0
    for part in ("player", "templates", "confusion"):
        assert "Confounded" in page.inner_text(f".{part}")


def test_a_high_bar_that_may_be_luck_is_explained():
    page = Report(confounded_tell(confounds=False)).to_html()
    assert "The still picture got 90% of pairs right" in page and "Confounded" not in page


def test_athletes_with_hostile_names_and_clips_left_out(page, tmp_path):
    tell = replace(relabelled([SCRIPT, "w" * 300]), twins={"twin.mp4": "first.mp4"})
    findings = [
        Finding("../Ann", 4, tell, tell.classifier, corrected_p_value=0.07),
        Finding("ann", 2, None, tell.classifier, "Too few."),
        Finding(SCRIPT, 1, None, None, "One class."),
    ]
    text, results = show(page, Analysis(findings, (f"{SCRIPT}\udc80: bad",), 3), tmp_path)
    assert page.locator("img[src=x]").count() == 0
    assert page.locator("#athletes td:last-child").all_inner_texts() == [
        *("Doubtful", "Not scored", "Not scored")
    ]
    assert page.locator(".misjudged td").all_inner_texts() == [f"3{SCRIPT}", "w" * 300, SCRIPT]
    for words in (
        "may be a false alarm",
        "Too few.",
        "twin.mp4, like first.mp4",
        "Without a label: 3",
        ": bad",
    ):
        assert words in text
    models = ["model-Ann.sktwmhi", "model-ann-2.sktwmhi"]
    assert [athlete["model"] for athlete in results["athletes"]] == [*models, None]
    assert sorted(path.name for path in tmp_path.glob("*.sktwmhi")) == models

    Report(no_tell()).save(tmp_path)
    assert [path.name for path in tmp_path.glob("*.sktwmhi")] == ["model.sktwmhi"]
    assert len(list(tmp_path.glob("templates/*"))) == 4


def test_many_classes_film_the_pair_mixed_up_most(page, tmp_path, monkeypatch):
    monkeypatch.setattr("sktwmhi.tell.pictures.FEWEST_AVERAGED", 1)
    tell = relabelled([f"{number:02}" for number in range(27)])
    assert filmed_classes(tell) == [25, 26]
    show(page, tell, tmp_path)
    assert page.locator(".films strong").all_inner_texts() == ["25", "26"]
    assert page.locator(".pairs img").count() == 54
    assert (tmp_path / "report.html").stat().st_size < 2e6
    assert find_clips(tmp_path) == []  # numbered classes' pictures are not a clip's frames


def test_a_notebook_shows_the_page_in_a_sandbox(page):
    page.set_content(Report(no_tell(), title='"><b>')._repr_html_())
    assert page.get_attribute("iframe", "sandbox") == "allow-scripts"
    assert page.frame_locator("iframe").locator("h1").inner_text() == '"><b>'


def test_only_a_result_is_taken():
    with pytest.raises(ValueError, match="find_tell or analyze"):
        Report("clips")


def test_a_phone_wraps_class_names_between_their_words(page, tmp_path):
    show(page, relabelled([f"baseball_swing{letter}" for letter in "abcdef"]), tmp_path)
    assert page.locator(".matrix th[scope=row]").first.inner_html() == (
        "1.&nbsp;baseball_<wbr>swinga"
    )


def test_a_full_disk_leaves_the_old_report_and_model_whole(tmp_path):
    def files():
        return {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}

    Report(no_tell()).save(tmp_path)
    old, new = files(), Report(clear_tell())
    new.to_html()  # the cache must not meet the full disk
    with full_disk(30_000), pytest.raises(OSError, match="nothing was written or replaced"):
        new.save(tmp_path)
    assert files() == old


def test_without_events_the_page_claims_no_time_to_react():
    tell = replace(clear_tell(), clock=replace(clear_tell().clock, has_event=False))
    html = Report(tell).to_html()
    assert "say nothing about reacting" in html and "in step only at their start" in html
    assert [words for words in ("opponent", "Reaction time", "s left") if words in html] == []


def test_beating_luck_is_no_comfort_on_a_confounded_page():
    assert "something other than the motion may be the cause" in Report(confounded_tell()).to_html()


@pytest.mark.parametrize("folder", ["/a/Mary Ann O'Neil/St. Mary's 4b/", "C:\\Users\\Mary Ann\\"])
def test_a_folder_that_no_clip_is_in_is_hidden_too(folder):
    text = 'Skipped:\n  {0}c.mp4: empty.\n  row 3: no clip "{0}a b.mp4", or "d/e.mp4" in km / h.'
    assert without_folders(text.format(folder), []) == text.format("")
