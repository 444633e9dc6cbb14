"""Each request, and the workflow that answers it."""

import json
from collections.abc import Callable, Iterator
from datetime import date
from fnmatch import fnmatchcase
from typing import Any

import anyio.from_thread
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, HTMLResponse, Response
from starlette.routing import Mount, Route

from .._base.errors import InputError
from ..datasets.answers import ANSWERS
from ..output.edits import typed
from ..workflows.project.athletes import id_of
from ..workflows.project.folder import MAP, NEW, RESULTS, Project
from ..workflows.project.people import has_body_model, people_of
from ..workflows.project.table import TABLE
from ..workflows.project.videos import Video
from ..workflows.project.watching import film_of, part_of, picture_of
from ..workflows.results.groups import ProjectMap
from ..workflows.results.report import status_of
from .jobs import explain
from .pages import PAGES, page_of
from .practising import practice_routes
from .session import WORK, Session
from .viewing import viewing_routes

MAX_JSON = 20 * 2**20
SERVED = TABLE, ANSWERS, f"{RESULTS}/*", f"{MAP}/map.html", f"{NEW}/attempt-*.html"
# A file may have been put there by anyone, so it is no page of the app's, and reaches nothing.
_APART = (
    "sandbox allow-scripts allow-modals allow-downloads; frame-ancestors 'self'; default-src "
    "'none'; img-src data: blob:; media-src data: blob:; style-src 'unsafe-inline'; script-src "
    "'unsafe-inline'"
)
_KEPT = {"Cache-Control": "private, max-age=3600"}  # the address has the video's stamp


def _chunks(request: Request) -> Iterator[bytes]:
    """Yield a request's body as it arrives, on a worker's thread."""
    stream = request.stream()

    async def read() -> bytes | None:
        return await anext(stream, None)

    return iter(lambda: anyio.from_thread.run(read), None)


def _body(request: Request) -> dict[str, Any]:
    text = bytearray()
    for chunk in _chunks(request):
        if len(text := text + chunk) > MAX_JSON:
            raise HTTPException(413, f"A request may hold at most {MAX_JSON >> 20} MB.")
    try:
        return {**json.loads(text)}
    except (ValueError, TypeError, RecursionError) as error:
        raise HTTPException(400, "Expected a JSON object.") from error


def _is_entry(entry: Any) -> bool:
    """Tell whether something is an edit as a page sends it."""
    if not isinstance(entry, dict):
        return False
    edits, names = entry.get("edits"), ["token", "step", "scope", *["undo"] * ("undo" in entry)]
    has_edits = isinstance(edits, dict) and all(isinstance(one, dict) for one in edits.values())
    return has_edits and all(isinstance(entry.get(name), str) for name in names)


class _Answers:
    def __init__(self, session: Session) -> None:
        self.session = session

    def _json(self, value: Any, status: int = 200) -> Response:
        # Unlike `JSONResponse`, this escapes what a file's name may hold that is no valid text.
        return Response(json.dumps(value), status, media_type="application/json")

    def fault(self, _: Request, error: Any) -> Response:
        if isinstance(error, HTTPException):
            return self._json({"fault": error.detail}, error.status_code)
        if isinstance(error, FileNotFoundError | NotADirectoryError):
            return self._json({"fault": "The project has no such file."}, 404)
        if isinstance(error, ClientDisconnect):
            return Response(status_code=400)
        if isinstance(error, OSError):
            return self._json({"fault": explain(error)}, 507)
        return self._json({"fault": explain(error), "parameter": error.parameter}, 422)

    def _area(self, request: Request) -> Project:
        if not (area := self.session.areas.get(request.path_params["area"])):
            raise HTTPException(404)
        return area

    def _video(self, request: Request) -> Video:
        state = self._area(request).read()
        if (name := request.query_params.get("video", "")) not in state.footage:
            raise FileNotFoundError(name)
        return state.video(name)

    def _number(self, request: Request, name: str, kind: Callable[[str], Any]) -> Any:
        try:
            return kind(request.query_params[name])
        except (KeyError, ValueError) as error:
            raise HTTPException(400, f"Expected a number for {name}.") from error

    def page(self, request: Request) -> Response:
        if (name := request.path_params.get("name", "videos")) not in PAGES:
            raise HTTPException(404)
        return HTMLResponse(page_of(self.session, name, request.query_params))

    def file(self, request: Request) -> Response:
        name = request.path_params["name"]
        is_plain = not any(
            part.startswith(".") or "\\" in part or "\0" in part for part in name.split("/")
        )
        is_served = is_plain and any(fnmatchcase(name, pattern) for pattern in SERVED)
        if not (path := is_served and self.session.project.own_file(name)):
            raise FileNotFoundError(name)
        return FileResponse(path, headers={"Content-Security-Policy": _APART})

    def sync(self, request: Request) -> Response:
        """Save a page's edits, and tell it all that has changed."""
        body, session = _body(request), self.session
        if not isinstance(entries := body.get("entries", []), list) or not all(
            map(_is_entry, entries)
        ):
            raise HTTPException(400, "Expected edits, each with its token, step and scope.")
        asked = typed(body, {"scope": str, "version": str, "suggest": list | bool})
        answer = session.save(entries) | {"job": session.job and session.job.status()}
        answer["improvement"] = session.improvement()
        try:
            answer |= session.view(asked.get("scope", ""), asked.get("version"))
            if body.get("results"):
                answer["results"] = status_of(session.project)
            if isinstance(ids := asked.get("suggest"), list):
                answer["suggestions"] = session.suggestions(list(map(str, ids)))
            elif ids is False:
                session.stop_suggesting()
        except (InputError, OSError) as error:
            answer["fault"] = explain(error)
        if body.get("model"):
            answer["model"] = has_body_model(wait=False)
        return self._json(answer)

    def start(self, request: Request) -> Response:
        if (kind := request.path_params["kind"]) not in WORK:
            raise HTTPException(404)
        return self._json(self.session.start(kind, _body(request)))

    def cancel(self, _: Request) -> Response:
        self.session.cancel()
        return self._json({})

    def upload(self, request: Request) -> Response:
        area, name = self._area(request), request.query_params.get("video", "")
        size = request.headers.get("content-length")
        fps = self._number(request, "fps", float) if "fps" in request.query_params else None
        name = area.receive(name, _chunks(request), int(size) if size else None, fps)
        return self._json({"video": name})

    def remove(self, request: Request) -> Response:
        self._area(request).remove(request.query_params.get("video", ""))
        return self._json({})

    def share(self, request: Request) -> Response:
        if not (saved := ProjectMap.of(self.session.project)):
            raise FileNotFoundError
        is_named = request.query_params.get("named") == "yes" and not saved.saved.anonymous
        name = f"groups-{'with-names' if is_named else 'anonymous'}-{date.today()}.html"
        headers = {"Content-Disposition": f"attachment; filename={name}"}
        return HTMLResponse(saved.shared(anonymous=not is_named), headers=headers)

    def film(self, request: Request) -> Response:
        video = self._video(request)
        marks = [mark | {"id": id_of(mark)} for mark in self._area(request).marks(video)]
        return self._json({"clock": film_of(video.footage.whole).clock(), "marks": marks})

    def part(self, request: Request) -> Response:
        part = part_of(self._video(request).footage.whole, self._number(request, "number", int))
        return Response(part, headers=_KEPT, media_type="video/mp4")

    def picture(self, request: Request) -> Response:
        side, time = self._number(request, "side", int), self._number(request, "time", float)
        picture = picture_of(self._video(request).footage.whole, time, max(side, 32))
        return Response(picture, headers=_KEPT, media_type="image/jpeg")

    def people(self, request: Request) -> Response:
        return self._json(people_of(self._video(request)))


def routes_of(session: Session, prefix: str) -> Starlette:
    """Return the application, with every path under a prefix."""
    answers = _Answers(session)
    routes = [
        Route("/", answers.page),
        Route("/sync", answers.sync, methods=["POST"]),
        Route("/cancel", answers.cancel, methods=["POST"]),
        Route("/start/{kind}", answers.start, methods=["POST"]),
        Route("/share", answers.share),
        *practice_routes(session.project, _body, _chunks),
        *viewing_routes(session.project, _body),
        Route("/{area}/remove", answers.remove, methods=["POST"]),
        Route("/files/{name:path}", answers.file),
        Route("/{area}/upload", answers.upload, methods=["PUT"]),
        *(
            Route(f"/{{area}}/{name}", getattr(answers, name))
            for name in ("film", "part", "picture", "people")
        ),
        Route("/{name}", answers.page),
    ]
    faults = dict.fromkeys((HTTPException, InputError, OSError, ClientDisconnect), answers.fault)
    return Starlette(routes=[Mount(prefix, routes=routes)], exception_handlers=faults)
