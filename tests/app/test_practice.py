import io
import json
import shutil
import struct
import urllib.error
import urllib.request

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect
from practices import LABELS, drawn, timed, windows
from screens import BROKEN_WORDS

from sktwmhi import MotionClassifier, align_clips, save_model
from sktwmhi.video import probe

BIG = "<b>big"  # which must stay text
# Keeps what is said, and each stream that the page opens. `refusal` names the next one's error.
SPIES = """
window.said = [], window.streams = [];
speechSynthesis.getVoices = () => [{default: true}, {localService: true, lang: "en"}];
window.SpeechSynthesisUtterance = class { constructor(text) { this.text = text; } };
speechSynthesis.speak = ({text, voice}) => said.push([text, voice.localService]);
const open = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
navigator.mediaDevices.getUserMedia = async wanted => {
    if (window.refusal) throw new DOMException("", refusal);
    streams.push(await open(wanted));
    return streams.at(-1);
};
"""
SPILT = """["answer", "label", "detail", "cue-text"].filter(id =>
    $(id).scrollWidth > $(id).clientWidth || $(id).scrollHeight > $(id).clientHeight + 1)"""


@pytest.fixture(scope="module")
def browser(browser, tmp_path_factory):
    """Start a Chromium whose camera plays the drawn practice, again and again."""
    path = tmp_path_factory.mktemp("camera") / "practice.y4m"
    frames = drawn()
    grey = bytes([128]) * (frames[0].size // 2)
    header = b"YUV4MPEG2 W120 H90 F30:1 Ip A1:1 C420jpeg\n"
    levels = (16 + frames * (219 / 255)).round().astype(np.uint8)
    path.write_bytes(header + b"".join(b"FRAME\n" + one.tobytes() + grey for one in levels))
    flags = ["--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream"]
    flags += [f"--use-file-for-fake-video-capture={path}", "--disable-quic"]
    program = shutil.which("chromium") or shutil.which("google-chrome")
    own = browser.browser_type.launch(executable_path=program, args=flags)
    yield own
    own.close()


@pytest.fixture(scope="module")
def model():
    labels = [BIG if label == "big" else label for label in LABELS]
    return MotionClassifier(body=False).fit(windows(drawn(), 0), labels)


@pytest.fixture
def ready(server, model):
    (results := server.project.folder / "results").mkdir()
    save_model(model, results / "model.sktwmhi")
    return server


@pytest.fixture
def tab(ready, tabs):
    (tab := tabs(ready.address + "practice")).evaluate(f"() => {{{SPIES}}}")
    return tab


def send(server, path, body, **headers):
    request = urllib.request.Request(f"{server.address}practice/{path}", body, headers)
    try:
        with urllib.request.urlopen(request) as response:
            return response.status, json.load(response)
    except urllib.error.HTTPError as error:
        return error.code, error.read().decode()


def start(server):
    return send(server, "start", b'{"judge": "model.sktwmhi"}')[1]["id"]


def packed(time, frame):
    Image.fromarray(frame).save(file := io.BytesIO(), "JPEG", quality=95)
    return struct.pack("<dI", time, file.tell()) + file.getvalue()


def files_in(server):
    return {path for path in server.project.folder.rglob("*") if path.is_file()}


def test_the_camera_gets_answers_that_are_shown_said_and_not_recorded(ready, tab):
    before = files_in(ready)
    tab.check("#speak")
    tab.click("#toggle")
    for label in (BIG, "small"):
        expect(tab.locator("#label")).to_have_text(label)
    tab.click("#toggle")
    expect(tab.locator("#state")).to_have_text("The camera is off")
    count = tab.evaluate("day.length")
    expect(tab.locator("#chart i")).to_have_count(count)
    assert [BIG, True] in tab.evaluate("said")
    assert tab.evaluate("streams.map(stream => stream.active)") == [False]
    assert files_in(ready) == before
    tab.reload()
    expect(tab.locator("#chart i")).to_have_count(count)
    tab.set_viewport_size({"width": 360, "height": 700})
    assert tab.evaluate("document.documentElement.scrollWidth") == 360


@pytest.mark.parametrize("size", [(1366, 768), (360, 700)])
def test_an_answer_is_large_and_whole_on_the_screen(tab, size):
    tab.set_viewport_size({"width": size[0], "height": size[1]})
    cue = {"part": "right shoulder", "ways": ["", "further to the athlete's right"], "value": 12}
    cue |= {"unit": "% of height", "usual": {"backhand": -2, "forehand": 2}}
    group = {"text": "Elbows out wide", "advice": "Keep them in. " * 20}
    for answer in ({"text": "backhand", "probability": 0.8, "cue": cue}, {"text": "WM" * 5}, group):
        tab.evaluate("one => setDay([{probabilities: {}, detail: '', ...one}])", answer)
        assert tab.evaluate(BROKEN_WORDS) == tab.evaluate(SPILT) == []
        assert tab.evaluate("parseFloat(getComputedStyle(label).fontSize)") > size[0] / 20
        assert tab.locator("#stage").bounding_box()["height"] < size[1]


def test_a_camera_may_be_refused_and_unplugged(ready, tab):
    tab.evaluate("window.refusal = 'NotAllowedError'")
    tab.click("#toggle")
    expect(tab.locator("#trouble")).to_contain_text("The camera was refused")
    tab.evaluate("window.refusal = null")
    tab.click("#toggle")
    expect(tab.locator("#trouble")).to_be_hidden()
    tab.wait_for_function("() => practice.last > 0")
    tab.evaluate("""() => {
        const [track] = streams[0].getTracks();
        window.refusal = "NotFoundError";
        track.stop();
        track.dispatchEvent(new Event("ended"));
    }""")
    expect(tab.locator("#state")).to_have_text("The camera is unplugged")
    tab.check("#keep")
    tab.evaluate("window.refusal = null")
    expect(tab.locator("#kept")).to_contain_text("kept")
    tab.click("#toggle")
    assert ready.project.read().footage


def test_a_second_tab_takes_over(ready, tab):
    tab.click("#toggle")
    tab.wait_for_function("() => practice.last > 0")
    assert tab.evaluate("streams[0].getTracks()[0].getConstraints().resizeMode") == "none"
    start(ready)
    expect(tab.locator("#trouble")).to_contain_text("another tab")
    assert tab.evaluate("streams[0].active") is False


def test_without_results_the_screen_says_what_to_do(server, tabs):
    expect(tabs(server.address + "practice").locator(".empty")).to_contain_text("Make a report")


def test_attempts_join_the_project_only_while_that_is_asked_for(ready):
    id_, answers, frames = start(ready), [], list(timed(drawn()))
    for batch in (frames[first : first + 3] for first in range(0, len(frames), 3)):
        query = f"id={id_}" + "&keep=yes" * (batch[0][0] > 9.6)
        body = b"".join(packed(*one) for one in batch)
        answers += send(ready, f"frames?{query}", body)[1]["answers"]
    assert [one["label"].removeprefix("<b>") for one in answers] == LABELS
    assert send(ready, f"stop?id={id_}", b"")[1] == {"notes": [], "n_kept": 2}
    paths = [one.path for one in ready.project.read().footage.values()]
    assert len(paths) == 2 and all(2 < probe(path).duration < 2.7 for path in paths)
    events = sorted(clip.event for clip in align_clips(paths, body=False))
    assert events == pytest.approx([1.3, 1.5], abs=0.1)  # the first began before the asking


@pytest.mark.parametrize("step", [1, 3])
def test_it_is_said_when_few_frames_get_through(ready, step):
    address, frames = f"frames?id={start(ready)}", list(timed(drawn()))[:180:step]
    slow = [send(ready, address, packed(*one))[1]["is_slow"] for one in frames]
    assert (slow[0], slow[-1]) == (False, step > 1)


def test_a_note_covers_no_answer_and_goes_with_the_next(tab):
    tab.evaluate("hearNews({notes: ['<b>Lost'], n_kept: 0, is_slow: true})")
    expect(tab.locator("#beside #news")).to_have_text("<b>Lost")
    assert tab.is_visible("#slow") and tab.is_hidden("#message")
    tab.evaluate("hearNews({notes: [], n_kept: 0, answers: [{}]})")
    assert tab.is_hidden("#news") and tab.is_hidden("#slow")


def test_bad_requests_are_refused(ready):
    frame = packed(1, drawn()[0])
    assert send(ready, "start", b'{"judge": "../project.json"}')[0] == 422
    assert send(ready, "start", b'{"judge": "model.sktwmhi", "follow": "up"}')[0] == 422
    assert send(ready, "frames?id=none", frame)[0] == 409
    address = f"frames?id={start(ready)}"
    assert send(ready, address, frame, Origin="http://elsewhere.invalid")[0] == 403
    assert send(ready, address, frame[:-1])[0] == 400
    assert "JPEG" in send(ready, address, struct.pack("<dI", 0, 3) + b"abc")[1]
    assert send(ready, address, packed(np.nan, drawn()[0]))[0] == 400
    assert send(ready, address, frame)[0] == 200
    assert "must rise" in send(ready, address, frame)[1]
