"""The requests of a viewer's round. None of them names a clip."""

import secrets
from collections.abc import Callable
from typing import Any

from cachetools import FIFOCache
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response
from starlette.routing import Route

from ..output.edits import typed
from ..output.page import render_page
from ..workflows.project.folder import Project
from ..workflows.results.viewers import Round, start_round

_OPTIONS = {"viewer": str, "athlete": str, "stops": list, "count": int}
_OPTIONS |= {"training": bool, "marking": bool}


def viewing_routes(project: Project, body: Callable[[Request], dict[str, Any]]) -> list[Route]:
    """Return the routes, given the reader of a request's JSON."""
    rounds: FIFOCache[str, Round] = FIFOCache(100)

    def trial(request: Request) -> tuple[Round, int]:
        if not (found := rounds.get(request.path_params["key"])):
            raise HTTPException(404, "This round is over. Its answers are saved.")
        return found, request.path_params["number"]

    def start(request: Request) -> Response:
        new = start_round(project, **typed(body(request), _OPTIONS))
        rounds[key := secrets.token_hex(8)] = new
        return JSONResponse({"address": f"rounds/{key}/"})

    def page(request: Request) -> Response:
        if not (found := rounds.get(request.path_params["key"])):
            return RedirectResponse("../../viewers")
        values = {"data": found.view(), "viewer": found.viewer}
        return HTMLResponse(render_page("app_round.html", __package__, **values))

    def film(request: Request) -> Response:
        content = Round.film(*trial(request))
        return Response(content, 200 if content else 204, media_type="video/mp4")

    def outcome(request: Request) -> Response:
        return Response(Round.outcome(*trial(request)), media_type="video/mp4")

    def answer(request: Request) -> Response:
        guess = typed(body(request), {"guess": str}).get("guess", "")
        return JSONResponse(Round.answer(*trial(request), guess))

    def mark(request: Request) -> Response:
        Round.mark(*trial(request), typed(body(request), {"back": int}).get("back", 0))
        return JSONResponse({})

    return [
        Route("/rounds", start, methods=["POST"]),
        Route("/rounds/{key}/", page),
        *(
            Route(f"/rounds/{{key}}/{{number:int}}/{action.__name__}", action, methods=["POST"])
            for action in (film, outcome, answer, mark)
        ),
    ]
