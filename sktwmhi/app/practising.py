"""The requests of the Practice screen: it starts, sends its camera's frames, and stops."""

import json
import math
import secrets
import struct
import threading
from collections.abc import Callable, Iterable
from typing import Any

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from ..output.edits import typed
from ..workflows.practice.camera import Picture, Practice
from ..workflows.project.folder import Project

MAX_FRAMES = 64 * 2**20  # bytes in one request
_HEADER = struct.Struct("<dI")  # before each picture: its seconds, and its number of bytes


def _pictures(chunks: Iterable[bytes]) -> list[Picture]:
    body, pictures, at = bytearray(), [], 0
    for chunk in chunks:
        body += chunk
        if len(body) > MAX_FRAMES:
            raise HTTPException(413, f"A request may hold at most {MAX_FRAMES >> 20} MB.")
    while at + _HEADER.size < len(body):
        time, size = _HEADER.unpack_from(body, at)
        at += _HEADER.size + size
        pictures.append((time, bytes(body[at - size : at])))
    if at != len(body) or not all(math.isfinite(time) for time, _ in pictures):
        raise HTTPException(400, "Expected frames, each after its time and its size.")
    return pictures


def practice_routes(
    project: Project,
    body_of: Callable[[Request], dict[str, Any]],
    chunks_of: Callable[[Request], Iterable[bytes]],
) -> list[Route]:
    """Return the routes of one practice at a time. A new one ends the last."""
    running: dict[str, Practice] = {}
    lock = threading.Lock()

    def answer(value: dict[str, Any]) -> Response:
        return Response(json.dumps(value), media_type="application/json")

    def own(request: Request) -> str:
        if (id_ := request.query_params.get("id", "")) not in running:
            raise HTTPException(409, "A practice has been started in another tab.")
        return id_

    def start(request: Request) -> Response:
        asked = typed(body_of(request), {"judge": str, "follow": str | None})
        practice = Practice(project, asked.get("judge", ""), asked.get("follow"))
        with lock:
            running.clear()
            running[id_ := secrets.token_hex(8)] = practice
        return answer({"id": id_, "doubts": practice.judge.doubts})

    def frames(request: Request) -> Response:
        pictures, keep = _pictures(chunks_of(request)), request.query_params.get("keep") == "yes"
        with lock:
            return answer(running[own(request)].take(pictures, keep))

    def stop(request: Request) -> Response:
        with lock:
            practice = running.pop(own(request))
        return answer(practice.finish())

    return [Route(f"/practice/{f.__name__}", f, methods=["POST"]) for f in (start, frames, stop)]
