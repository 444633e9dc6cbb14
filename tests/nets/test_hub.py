"""The real client against a hub on loopback."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest
import xxhash
from huggingface_hub import constants
from toy_clips import sliding_bars
from transformers import VivitConfig, VivitImageProcessor, VivitModel

from sktwmhi import InputError, VGGClassifier, ViViTClassifier
from sktwmhi.nets.hub import IMAGENET, KINETICS, REVISIONS, hub_file
from sktwmhi.nets.trunk import _build_once


@pytest.fixture
def hub(tmp_path, monkeypatch):
    state = SimpleNamespace(files=tmp_path / "files", requests=[], is_cut=False)
    state.files.mkdir()

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            state.requests.append(self.path)
            *_, revision, name = self.path.split("/")
            exists = (state.files / name).exists()
            body = (state.files / name).read_bytes() if exists else b""
            self.send_response(200 if exists else 404)
            self.send_header("X-Repo-Commit", revision if len(revision) == 40 else "a" * 40)
            self.send_header("X-Error-Code", "" if exists else "EntryNotFound")
            self.send_header("ETag", xxhash.xxh3_128_hexdigest(body))
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            return body

        def do_GET(self):
            self.wfile.write(self.do_HEAD()[: 10 if state.is_cut else None])

        def log_message(self, *args):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        address = f"http://127.0.0.1:{server.server_port}"
        template = address + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(constants, "ENDPOINT", address)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr("huggingface_hub.file_download.time.sleep", lambda seconds: None)
        _build_once.cache_clear()
        yield state
        _build_once.cache_clear()
        server.shutdown()


def revisions_asked(hub):
    return {request.split("/")[-2] for request in hub.requests if "/resolve/" in request}


def test_an_interrupted_download_is_a_clear_error_and_can_be_tried_again(hub):
    (hub.files / "model.safetensors").write_bytes(b"x" * 9999)
    hub.is_cut = True
    with pytest.raises(InputError, match=r"model\.safetensors cannot be downloaded"):
        VGGClassifier().check_weights()
    hub.is_cut = False
    assert hub_file(IMAGENET, "model.safetensors").read_bytes() == b"x" * 9999
    assert revisions_asked(hub) == {REVISIONS[IMAGENET]}


@pytest.mark.parametrize("name", [KINETICS, "someone/vivit"])
def test_no_request_is_made_once_a_checkpoint_is_cached(hub, name):
    small = {"hidden_size": 24, "num_hidden_layers": 1, "intermediate_size": 8, "image_size": 32}
    VivitModel(VivitConfig(num_frames=2, **small)).save_pretrained(hub.files)
    if name == KINETICS:
        VivitImageProcessor().save_pretrained(hub.files)
    net = ViViTClassifier(weights=name, n_frames=2, size=32, fine_tune=False, max_epochs=1)
    black = net.fit(*sliding_bars(2)).trunk_.network.black
    assert black == [-3 if name == KINETICS else -1] * 3
    assert revisions_asked(hub) == {REVISIONS.get(name, "main")}
    hub.requests.clear()
    _build_once.cache_clear()
    net.check_weights()
    assert hub.requests == []
