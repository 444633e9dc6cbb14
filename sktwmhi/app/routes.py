"""Each request, and the workflow that answers it."""

import secrets
import threading
from datetime import date
from fnmatch import fnmatchcase
from typing import Any

from cachetools import FIFOCache
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, HTMLResponse, RedirectResponse, Response
from starlette.routing import Mount, Route

from .._base.errors import InputError
from ..datasets.answers import ANSWERS
from ..output.edits import typed
from ..output.page import render_page
from ..workflows.practice.camera import Practice
from ..workflows.project.athletes import id_of
from ..workflows.project.folder import MAP, NEW, RESULTS, Project
from ..workflows.project.people import has_body_model, people_of
from ..workflows.project.table import TABLE
from ..workflows.project.watching import film_of, part_of, picture_of
from ..workflows.results.groups import ProjectMap
from ..workflows.results.report import status_of
from ..workflows.results.viewers import Round, start_round
from .jobs import explain
from .messages import as_json, body_of, chunks_of, is_entry, number_in, pictures_of
from .pages import PAGES, page_of
from .session import WORK, Session

SERVED = TABLE, ANSWERS, f"{RESULTS}/*", f"{MAP}/map.html", f"{NEW}/attempt-*.html"
# A file may have been put there by anyone, so it is no page of the app's, and reaches nothing.
_APART = (
    "sandbox allow-scripts allow-modals allow-downloads; frame-ancestors 'self'; default-src "
    "'none'; img-src data: blob:; media-src data: blob:; style-src 'unsafe-inline'; script-src "
    "'unsafe-inline'"
)
_KEPT = {"Cache-Control": "private, max-age=3600"}  # the address has the video's stamp
_ROUND = {"viewer": str, "athlete": str, "stops": list, "count": int}
_ROUND |= {"training": bool, "marking": bool}


def _fault(_: Request, error: Any) -> Response:
    if isinstance(error, HTTPException):
        return as_json({"fault": error.detail}, error.status_code)
    if isinstance(error, FileNotFoundError | NotADirectoryError):
        return as_json({"fault": "The project has no such file."}, 404)
    if isinstance(error, ClientDisconnect):
        return Response(status_code=400)
    if isinstance(error, OSError):
        return as_json({"fault": explain(error)}, 507)
    return as_json({"fault": explain(error), "parameter": error.parameter}, 422)


class _Answers:
    def __init__(self, session: Session) -> None:
        self.session, self.project = session, session.project
        self._rounds: FIFOCache[str, Round] = FIFOCache(100)
        self._practices: FIFOCache[str, Practice] = FIFOCache(1)  # a new one ends the last
        self._practising = threading.Lock()

    def page(self, request: Request) -> Response:
        if (name := request.path_params.get("name", "videos")) not in PAGES:
            raise HTTPException(404)
        return HTMLResponse(page_of(self.session, name, request.query_params.get("of")))

    def file(self, request: Request) -> Response:
        name = request.path_params["name"]
        is_plain = not any(
            part.startswith(".") or "\\" in part or "\0" in part for part in name.split("/")
        )
        is_served = is_plain and any(fnmatchcase(name, pattern) for pattern in SERVED)
        if not (path := is_served and self.project.own_file(name)):
            raise FileNotFoundError(name)
        return FileResponse(path, headers={"Content-Security-Policy": _APART})

    def sync(self, request: Request) -> Response:
        """Save a page's edits, and tell it all that has changed."""
        body, session = body_of(request), self.session
        entries = body.get("entries", [])
        if not (isinstance(entries, list) and all(map(is_entry, entries))):
            raise HTTPException(400, "Expected edits, each with its token, step and scope.")
        asked = typed(body, {"scope": str, "version": str, "suggest": list | bool})
        answer = session.save(entries) | {"job": session.job and session.job.status()}
        answer["improvement"] = session.improvement()
        try:
            answer |= session.view(asked.get("scope", ""), asked.get("version"))
            if body.get("results"):
                answer["results"] = status_of(self.project)
            if isinstance(ids := asked.get("suggest"), list):
                answer["suggestions"] = session.suggestions(list(map(str, ids)))
            elif ids is False:
                session.stop_suggesting()
        except (InputError, OSError) as error:
            answer["fault"] = explain(error)
        if body.get("model"):
            answer["model"] = has_body_model(wait=False)
        return as_json(answer)

    def start(self, request: Request) -> Response:
        if (kind := request.path_params["kind"]) not in WORK:
            raise HTTPException(404)
        return as_json(self.session.start(kind, body_of(request)))

    def cancel(self, _: Request) -> Response:
        self.session.cancel()
        return as_json({})

    def share(self, request: Request) -> Response:
        if not (saved := ProjectMap.of(self.project)):
            raise FileNotFoundError
        is_named = request.query_params.get("named") == "yes" and not saved.saved.anonymous
        name = f"groups-{'with-names' if is_named else 'anonymous'}-{date.today()}.html"
        headers = {"Content-Disposition": f"attachment; filename={name}"}
        return HTMLResponse(saved.shared(anonymous=not is_named), headers=headers)

    def upload(self, request: Request) -> Response:
        area, name = self._area(request), request.query_params.get("video", "")
        size = int(request.headers.get("content-length") or 0)
        fps = number_in(request, "fps", float) if "fps" in request.query_params else None
        return as_json({"video": area.receive(name, chunks_of(request), size, fps)})

    def remove(self, request: Request) -> Response:
        self._area(request).remove(request.query_params.get("video", ""))
        return as_json({})

    def _area(self, request: Request) -> Project:
        if not (area := self.session.areas.get(request.path_params["area"])):
            raise HTTPException(404)
        return area

    def watch(self, request: Request) -> Response:
        """Show one video: its clock, a part of its film, a picture, or the people in it."""
        state = (area := self._area(request)).read()
        if (name := request.query_params.get("video", "")) not in state.footage:
            raise FileNotFoundError(name)
        video, whole = state.video(name), state.footage[name].whole
        match request.path_params["what"]:
            case "film":
                marks = [mark | {"id": id_of(mark)} for mark in area.marks(video)]
                return as_json({"clock": film_of(whole).clock(), "marks": marks})
            case "part":
                part = part_of(whole, number_in(request, "number", int))
                return Response(part, headers=_KEPT, media_type="video/mp4")
            case "picture":
                side, time = number_in(request, "side", int), number_in(request, "time", float)
                picture = picture_of(whole, time, max(side, 32))
                return Response(picture, headers=_KEPT, media_type="image/jpeg")
            case "people":
                return as_json(people_of(video))
        raise HTTPException(404)

    def start_practice(self, request: Request) -> Response:
        asked = typed(body_of(request), {"judge": str, "follow": str | None})
        practice = Practice(self.project, asked.get("judge", ""), asked.get("follow"))
        with self._practising:
            self._practices[id_ := secrets.token_hex(8)] = practice
        return as_json({"id": id_, "doubts": practice.judge.doubts})

    def _practice_id(self, request: Request) -> str:
        if (id_ := request.query_params.get("id", "")) not in self._practices:
            raise HTTPException(409, "A practice has been started in another tab.")
        return id_

    def practise(self, request: Request) -> Response:
        pictures, keep = pictures_of(request), request.query_params.get("keep") == "yes"
        with self._practising:
            return as_json(self._practices[self._practice_id(request)].take(pictures, keep))

    def stop_practice(self, request: Request) -> Response:
        with self._practising:
            practice = self._practices.pop(self._practice_id(request))
        return as_json(practice.finish())

    def start_round(self, request: Request) -> Response:
        new = start_round(self.project, **typed(body_of(request), _ROUND))
        self._rounds[key := secrets.token_hex(8)] = new
        return as_json({"address": f"rounds/{key}/"})

    def round_page(self, request: Request) -> Response:
        if not (found := self._rounds.get(request.path_params["key"])):
            return RedirectResponse("../../viewers")
        values = {"data": found.view(), "viewer": found.viewer}
        return HTMLResponse(render_page("app_round.html", __package__, **values))

    def trial(self, request: Request) -> Response:
        """Take a step in one trial of a viewer's round. No request or answer names a clip."""
        if not (found := self._rounds.get(request.path_params["key"])):
            raise HTTPException(404, "This round is over. Its answers are saved.")
        number = request.path_params["number"]
        match request.path_params["step"]:
            case "film":
                film = found.film(number)
                return Response(film, 200 if film else 204, media_type="video/mp4")
            case "outcome":
                return Response(found.outcome(number), media_type="video/mp4")
            case "answer":
                guess = typed(body_of(request), {"guess": str}).get("guess", "")
                return as_json(found.answer(number, guess))
            case "mark":
                found.mark(number, typed(body_of(request), {"back": int}).get("back", 0))
                return as_json({})
        raise HTTPException(404)


def routes_of(session: Session, prefix: str) -> Starlette:
    """Return the application, with every path under a prefix."""
    answers = _Answers(session)
    routes = [
        Route("/sync", answers.sync, methods=["POST"]),
        Route("/start/{kind}", answers.start, methods=["POST"]),
        Route("/cancel", answers.cancel, methods=["POST"]),
        Route("/share", answers.share),
        Route("/files/{name:path}", answers.file),
        Route("/practice/start", answers.start_practice, methods=["POST"]),
        Route("/practice/frames", answers.practise, methods=["POST"]),
        Route("/practice/stop", answers.stop_practice, methods=["POST"]),
        Route("/rounds", answers.start_round, methods=["POST"]),
        Route("/rounds/{key}/", answers.round_page),
        Route("/rounds/{key}/{number:int}/{step}", answers.trial, methods=["POST"]),
        Route("/{area}/upload", answers.upload, methods=["PUT"]),
        Route("/{area}/remove", answers.remove, methods=["POST"]),
        Route("/{area}/{what}", answers.watch),
        Route("/", answers.page),
        Route("/{name}", answers.page),
    ]
    faults = dict.fromkeys((HTTPException, InputError, OSError, ClientDisconnect), _fault)
    return Starlette(routes=[Mount(prefix, routes=routes)], exception_handlers=faults)
