"""Reading what a page sends, and writing JSON back. Each reader runs on a worker's thread."""

import json
import math
import struct
from collections.abc import Iterator
from typing import Any

import anyio.from_thread
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

MAX_JSON, MAX_FRAMES = 20 * 2**20, 64 * 2**20  # bytes in one request
_HEADER = struct.Struct("<dI")  # before each picture: its seconds, and its number of bytes


def as_json(value: Any, status: int = 200) -> Response:
    """Return an answer. Unlike `JSONResponse`, it escapes a file's name that is no valid text."""
    return Response(json.dumps(value), status, media_type="application/json")


def chunks_of(request: Request) -> Iterator[bytes]:
    """Yield a request's body as it arrives."""
    stream = request.stream()

    async def read() -> bytes | None:
        return await anext(stream, None)

    return iter(lambda: anyio.from_thread.run(read), None)


def _content(request: Request, most: int) -> bytearray:
    content = bytearray()
    for chunk in chunks_of(request):
        content += chunk
        if len(content) > most:
            raise HTTPException(413, f"A request may hold at most {most >> 20} MB.")
    return content


def body_of(request: Request) -> dict[str, Any]:
    """Return the JSON object that a request holds."""
    try:
        return {**json.loads(_content(request, MAX_JSON))}
    except (ValueError, TypeError, RecursionError) as error:
        raise HTTPException(400, "Expected a JSON object.") from error


def pictures_of(request: Request) -> list[tuple[float, bytes]]:
    """Return the time and the file of each of a camera's frames."""
    body, pictures, at = _content(request, MAX_FRAMES), [], 0
    while at + _HEADER.size < len(body):
        time, size = _HEADER.unpack_from(body, at)
        at += _HEADER.size + size
        pictures.append((time, bytes(body[at - size : at])))
    if at != len(body) or not all(math.isfinite(time) for time, _ in pictures):
        raise HTTPException(400, "Expected frames, each after its time and its size.")
    return pictures


def number_in(request: Request, name: str, kind: type) -> Any:
    """Return a number of the address's query."""
    try:
        return kind(request.query_params[name])
    except (KeyError, ValueError) as error:
        raise HTTPException(400, f"Expected a number for {name}.") from error


def is_entry(entry: Any) -> bool:
    """Tell whether something is an edit as a page sends it."""
    match entry:
        case {"token": str(), "step": str(), "scope": str(), "edits": dict(edits)}:
            has_fields = all(isinstance(one, dict) for one in edits.values())
            return has_fields and isinstance(entry.get("undo", ""), str)
    return False
