"""The download is only ever tried against a server of the test's own, on loopback."""

import hashlib
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from sktwmhi import BodyUnavailableError
from sktwmhi.body import files, model_files

CONTENTS = {files.DETECTOR: b"detector", files.LANDMARKS: b"landmarks"}


@pytest.fixture(autouse=True)
def server(monkeypatch, tmp_path):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.asked.append(name := self.path[1:].split("?")[0])
            if server.answer == "nothing":
                server.over.wait()
                return
            self.send_response(404 if server.answer == "missing" else 200)
            self.end_headers()
            self.wfile.write(CONTENTS[name] if server.answer == "right" else b"Please sign in")

        def log_message(self, *_):
            pass

    server = HTTPServer(("127.0.0.1", 0), Handler)
    server.asked, server.answer, server.over = [], "right", threading.Event()
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    monkeypatch.setattr(files, "ADDRESS", f"http://127.0.0.1:{server.server_port}/")
    monkeypatch.setattr(
        files, "SHA256", {name: hashlib.sha256(data).hexdigest() for name, data in CONTENTS.items()}
    )
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("SKTWMHI_CACHE", str(tmp_path))
    monkeypatch.delenv("SKTWMHI_MODELS")
    files._obtain.cache_clear()
    yield server
    files._obtain.cache_clear()
    server.over.set()
    server.shutdown()
    server.server_close()


def test_the_files_are_fetched_once_and_quietly(server, capfd):
    assert model_files() == CONTENTS
    files._obtain.cache_clear()  # as in a new process
    assert model_files() == CONTENTS
    assert server.asked == list(CONTENTS)
    assert capfd.readouterr() == ("", "")


def test_a_damaged_copy_is_fetched_again(server, tmp_path):
    model_files()
    (tmp_path / "models" / files.DETECTOR).write_bytes(b"det")
    files._obtain.cache_clear()
    assert model_files() == CONTENTS


@pytest.mark.parametrize("answer", ["missing", "wrong", "nothing"])
def test_a_failure_is_tried_once_and_keeps_nothing(server, answer, tmp_path, monkeypatch):
    monkeypatch.setattr(files, "TIMEOUT", 0.5)
    server.answer = answer
    for _ in range(2):
        with pytest.raises(BodyUnavailableError, match=r"not be fetched.*set SKTWMHI_MODELS"):
            model_files()
    assert len(server.asked) <= 1
    assert list(tmp_path.glob("models/*")) == []


@pytest.mark.parametrize(
    ("content", "fault"), [(b"landmarks", None), (b"other", "is damaged"), (None, "cannot be read")]
)
def test_a_named_folder_is_checked_and_never_fetched_to(
    server, tmp_path, monkeypatch, content, fault
):
    monkeypatch.setenv("SKTWMHI_MODELS", str(tmp_path))
    (tmp_path / files.DETECTOR).write_bytes(b"detector")
    if content:
        (tmp_path / files.LANDMARKS).write_bytes(content)
    if fault:
        with pytest.raises(BodyUnavailableError, match=f"pose_landmark_full.tflite {fault}"):
            model_files()
    else:
        assert model_files() == CONTENTS
    assert server.asked == []


def test_without_the_runtime_nothing_is_fetched(server, monkeypatch):
    monkeypatch.setattr(files, "find_spec", lambda name: None)
    with pytest.raises(BodyUnavailableError, match="needs ai-edge-litert"):
        model_files()
    assert server.asked == []
