"""The routes. Each hands its JSON to a method of the run or to a view, and holds no rule of its own."""

import json
from collections.abc import Callable
from functools import lru_cache, partial
from pathlib import Path
from threading import Lock
from typing import Any

from pydantic import ValidationError, validate_call
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import FileResponse, HTMLResponse, Response
from starlette.routing import Mount, Route
from starlette.types import ASGIApp

from lightning_topics.errors import InputError
from lightning_topics.jobs.actions import ACTIONS
from lightning_topics.jobs.live import LiveRun, Outdated
from lightning_topics.jobs.results import Results
from lightning_topics.report.page import render_page
from lightning_topics.run import folder
from lightning_topics.workbench import views
from lightning_topics.workbench.guard import Guard
from lightning_topics.workbench.views import View

_STATIC = Path(__file__).with_name("static")
_SHARED = [_STATIC.parents[1] / "report" / "scripts" / name for name in ("dom.js", "wording.js")]
# Named here, since Windows may have another type for a script in its registry.
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
_VIEWS = (
    "topics",
    "suggestions",
    "passages",
    "places",
    "candidates",
    "text",
    "tagged",
    "categories",
    "figures",
)
# The report carries its scripts and styles within it.
_REPORT_POLICY = (
    "default-src 'none'; script-src 'unsafe-inline' data:; style-src 'self' 'unsafe-inline'; "
    "img-src data: blob:; frame-ancestors 'self'"
)


class Calls:
    """What the page can ask for, each by a POST to its name. Every answer also has the run's `status`."""

    def __init__(self, live: LiveRun) -> None:
        self.live, self._drawing = live, Lock()
        own: list[Any] = [
            self.refresh,
            self.act,
            self.undo,
            self.look,
            self.queue,
            self.retrain,
            self.publish,
        ]
        self.by_name = {call.__name__: validate_call(call) for call in own}
        self.by_name |= {name: partial(self._view, getattr(views, name)) for name in _VIEWS}
        self._page = lru_cache(1)(self._rendered)

    def status(self) -> View:
        live = self.live
        last = live.history[-1].said if live.history else None
        return {"version": live.version, "last": last, "read_only": live.read_only}

    def refresh(self) -> View:
        self.live.refresh()
        return {}

    def act(self, version: int, action: str, given: dict[str, Any]) -> View:
        if action not in ACTIONS:
            raise InputError(f"There is no action {action!r}.")
        return {"said": self.live.act(version, partial(_checked, ACTIONS[action], given))}

    def undo(self, version: int) -> View:
        undone = self.live.undo(version)
        return {"said": [f"Undone: {undone.said}"], "rows": undone.rows}

    def look(self, **given: Any) -> View:
        return views.parts(self.live.try_out(partial(_checked, ACTIONS["split"], given)))

    def queue(self, teach: bool, skip: list[int]) -> View:
        return self.live.drawing(lambda found: views.queue(found, teach, skip))

    def retrain(self) -> View:
        self.live.retrain()
        return self._view(views.figures)

    def publish(self, version: int) -> View:
        notices = self.live.publish(version)
        return {"said": [f"Wrote {folder.PAGE} and {folder.WORKBOOK} in {self.live.home}.", *notices]}

    def report(self) -> str:
        with self._drawing:
            return self._page(self.live.version)

    def _rendered(self, version: int) -> str:
        self.live.retrain()
        with self.live.reading() as found:
            return render_page(found.tables)

    def _view(self, view: Callable[..., View], /, **given: Any) -> View:
        with self.live.reading() as found:
            return _checked(view, given, found)


def application(live: LiveRun, secret: str, port: int) -> ASGIApp:
    calls = Calls(live)

    def answered(call: Callable[..., View], body: bytes) -> Response:
        try:
            code, answer = 200, call(**_arguments(body))
        except (InputError, OSError) as error:
            code, answer = 409 if isinstance(error, Outdated) else 400, {"error": str(error)}
        except ValidationError as error:
            code, answer = 400, {"error": f"The request is not understood: {error.errors()[0]['msg']}."}
        text = json.dumps(answer | {"status": calls.status()}, default=lambda number: number.item())
        return Response(text, code, media_type="application/json")

    async def posted(call: Callable[..., View], request: Request) -> Response:
        return await run_in_threadpool(answered, call, await request.body())

    def report(request: Request) -> Response:
        page = calls.report().encode(errors="replace")
        return HTMLResponse(page, headers={"content-security-policy": _REPORT_POLICY})

    def file(path: Path, request: Request) -> Response:
        return FileResponse(path, media_type=_TYPES[path.suffix])

    files = {path.name: path for path in [*_STATIC.iterdir(), *_SHARED] if path.suffix in _TYPES}
    routes = [
        Route("/", partial(file, files.pop("index.html"))),
        Route("/report", report),
        *(Route(f"/{name}", partial(file, path)) for name, path in files.items()),
        *(Route(f"/{name}", partial(posted, call), methods=["POST"]) for name, call in calls.by_name.items()),
    ]
    return Guard(Starlette(routes=[Mount(f"/{secret}", routes=routes)]), secret, port)


def _checked(function: Callable[..., Any], given: dict[str, Any], found: Results) -> Any:
    """Call it, if the arguments fit its annotations."""
    return validate_call(partial(function, found))(**given)


def _arguments(body: bytes) -> dict[str, Any]:
    try:
        return {**json.loads(body)}
    except (TypeError, ValueError):
        raise InputError("The request is no JSON object.") from None
