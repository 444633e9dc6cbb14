"""What the server refuses, and what it does with a video that is sent to it."""

import http.client
import json
import os
import socket
import subprocess
import sys
from urllib.parse import quote, urlsplit

import pytest
from clip_folders import put, put_videos, video_bytes
from full_disk import full_disk
from projects import entry

from sktwmhi import InputError
from sktwmhi.app.server import Server, _listen, app
from sktwmhi.app.session import Session


def ask(server, path, method="GET", body=None, keyed=True, **headers):
    address = urlsplit(server.address)
    connection = http.client.HTTPConnection(address.netloc)
    body = json.dumps(body) if isinstance(body, dict) else body
    connection.request(method, (address.path if keyed else "/") + path, body, headers)
    response = connection.getresponse()
    return response.status, response.read()


def upload(server, name, content=None, **headers):
    return ask(
        server, f"clips/upload?video={quote(name)}", "PUT", content or video_bytes(), **headers
    )


def files_of(server):
    files = (path for path in server.project.folder.rglob("*") if path.is_file())
    return sorted(
        f.relative_to(server.project.folder).as_posix() for f in files if f.suffix != ".lock"
    )


def test_it_needs_its_key_its_host_and_its_origin(server):
    address = urlsplit(server.address)
    assert address.hostname == server._socket.getsockname()[0] == "127.0.0.1"
    assert ask(server, "")[0] == ask(server, "", Host=f"localhost:{address.port}")[0] == 200
    assert ask(server, "sync", "POST", {}, Origin=f"http://{address.netloc}")[0] == 200
    for path in ("", "videos", "files/repetitions.csv", f"{address.path[1:-2]}/", "%C3%A9/"):
        assert ask(server, path, keyed=False)[0] == 403
    assert ask(server, "", Host=f"example.test:{address.port}")[0] == 403
    for origin in ("http://example.test", "null", "http://127.0.0.1:1"):
        assert upload(server, "a.mp4", Origin=origin)[0] == 403
    assert files_of(server) == []


def test_it_serves_nothing_outside_the_project(server, tmp_path):
    folder, (film,) = server.project.folder, put_videos(tmp_path / "private", "a.mp4")
    secret = put(tmp_path, "private/diary.html", "secret")
    put(folder, "notes.txt", "secret")
    put(folder, "results/report.html", "a report")
    put(folder, "repetitions.csv", f"file,label\n../private/a.mp4,x\n{film},x\n")
    (folder / "results/diary.html").symlink_to(secret)
    (folder / "linked.mp4").symlink_to(film)
    (folder / "videos").symlink_to(film.parent)
    assert ask(server, "files/results/report.html") == (200, b"a report")
    for name in (
        "notes.txt",
        "results/diary.html",
        "results/../notes.txt",
        "results/%2e%2e/notes.txt",
        secret,
    ):
        status, content = ask(server, f"files/{name}")
        assert status in (404, 422) and b"secret" not in content
    for name in ("../private/a.mp4", film, "linked.mp4", "videos/a.mp4", "notes.txt", "a%00.mp4"):
        for what in ("film", "part", "picture", "people"):
            assert ask(server, f"clips/{what}?video={name}&number=0&time=0&side=99")[0] == 404
    assert upload(server, "b.mp4")[0] == 422 and not (film.parent / "b.mp4").exists()
    assert b"a link that leaves the project" in ask(server, "videos")[1]


def test_an_upload_gets_a_safe_name_and_replaces_nothing(server):
    other = video_bytes(speed=0.3)
    for name, content in [
        ("a.mp4", None),
        ("a.mp4", other),
        ("../..\\.x/CON.mp4", video_bytes(speed=0.4)),
    ]:
        assert upload(server, name, content)[0] == 200
    assert (
        b"b.mp4: this video is here already, as videos/a (2).mp4"
        in upload(server, "b.mp4", other)[1]
    )
    assert files_of(server) == ["videos/a (2).mp4", "videos/a.mp4", "videos/x/CON_.mp4"]
    assert (server.project.folder / "videos/a.mp4").read_bytes() == video_bytes()


def test_a_bad_upload_is_named_and_leaves_nothing(server, monkeypatch):
    assert all(b": this is not a video" in upload(server, name)[1] for name in ("a.txt", "a.doc"))
    assert b'"a.mp4: not a video in a format' in upload(server, "a.mp4", b"words")[1]
    with full_disk(500):
        assert upload(server, "a.mp4") == (507, b'{"fault": "The disk is full. Free some space."}')
    assert b"at most 20 GB" in upload(server, "a.mp4", **{"Content-Length": 20 * 10**9 + 1})[1]
    monkeypatch.setattr("sktwmhi.workflows.project.videos.MAX_UPLOAD", 1000)
    assert b"at most" in upload(server, "a.mp4", iter([video_bytes()]))[1]  # of no stated length
    assert files_of(server) == []


def test_an_upload_is_written_as_it_arrives(server):
    def chunks():
        yield video_bytes() + bytes(2**22)
        while not any(f.stat().st_size > 2**21 for f in server.project.folder.rglob("*.mp4")):
            assert ask(server, "sync", "POST", {})[0] == 200
        yield bytes(10)

    assert upload(server, "a.mp4", chunks())[0] == 200


def test_a_bad_edit_takes_no_other_with_it_and_none_is_made_twice(server):
    put_videos(server.project.folder, "a.mp4")

    def send(**edits):
        entries = [entry({k: v}, token=str(v)) for k, v in edits.items()]
        return json.loads(ask(server, "sync", "POST", {"entries": entries})[1])

    answer = send(**{"settings": {"before": -1}, "video:a.mp4": {"athlete": "Ana"}})
    assert "must last" in answer["refusal"] and len(answer["done"]) == 2
    for name in ("Ben", "Ana"):  # the second is the first edit again, from another tab
        send(**{"video:a.mp4": {"athlete": name}})
    assert server.project.read().choices["a.mp4"].athlete == "Ben"
    for body in (b"[", {"entries": [1]}, {"entries": {"a": {}}}, {"entries": [entry({"a": 1})]}):
        assert ask(server, "sync", "POST", body)[0] == 400


@pytest.mark.parametrize("name", ["project.json", "repetitions.csv"])
def test_a_damaged_file_is_named_and_not_replaced(server, name):
    path = put(server.project.folder, name, "mine,all mine\n1,2\n")
    assert name.encode() in ask(server, "review")[1]
    edit = entry({"settings": {"whole": True}})
    assert json.loads(ask(server, "sync", "POST", {"entries": [edit]})[1])["done"] == []
    assert path.read_text() == "mine,all mine\n1,2\n"


def test_a_taken_port_and_a_file_for_a_folder_are_explained(server, tmp_path):
    with pytest.raises(InputError, match="Cannot listen on port"):
        Server(tmp_path, urlsplit(server.address).port)
    with pytest.raises(InputError, match="needs a folder"):
        Server(put(tmp_path, "file", ""))


def test_answers_are_sent_without_waiting_for_an_acknowledgement():
    with (
        _listen(0) as listener,
        socket.create_connection(listener.getsockname()),
        listener.accept()[0] as connection,
    ):
        assert connection.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)


def test_a_missing_body_runtime_is_said_at_the_start(tmp_path, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "ai_edge_litert.interpreter", None)
    monkeypatch.setattr("uvicorn.Server.run", lambda _, sockets: sockets[0].close())
    app(tmp_path, port=0, browser=False)
    assert "needs ai-edge-litert" in capsys.readouterr().err


def test_a_killed_upload_into_a_subfolder_is_cleared_away_and_a_living_one_is_not(tmp_path):
    script = (
        "import os, sys, pathlib; from sktwmhi.workflows.project.folder import Project\n"
        "def chunks(): yield bytes(2**20); os._exit(1)\n"
        "Project(pathlib.Path(sys.argv[1])).receive('ana/cross/a.mp4', chunks())"
    )
    subprocess.run([sys.executable, "-c", script, tmp_path], check=False)
    assert len(list(tmp_path.rglob("a.mp4"))) == 1
    project = Session(tmp_path, 1).project
    assert list(tmp_path.rglob("a.mp4")) == list(tmp_path.rglob("*stage*")) == []

    def chunks():
        yield video_bytes()
        Session(tmp_path, 1)

    assert project.receive("ana/cross/b.mp4", chunks()) == "videos/ana/cross/b.mp4"


def test_an_upload_and_its_folders_are_on_disk_before_the_answer(server, monkeypatch):
    synced = set()
    monkeypatch.setattr(os, "fsync", lambda descriptor: synced.add(os.fstat(descriptor).st_ino))
    assert upload(server, "ana/a.mp4")[0] == 200
    video = server.project.folder / "videos/ana/a.mp4"
    assert {path.stat().st_ino for path in (video, *video.parents[:3])} <= synced
