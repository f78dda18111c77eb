"""The workbench as an ASGI application: its pages, its API, and how errors are answered."""

import mimetypes
from pathlib import Path

import jinja2
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, RedirectResponse
from fastapi.staticfiles import StaticFiles
from starlette.types import Scope

from ensemble_tagger import __version__
from ensemble_tagger.corpus.formats.catalogue import FORMATS
from ensemble_tagger.errors import EnsembleTaggerError
from ensemble_tagger.web.examples import examples_of
from ensemble_tagger.web.guard import Guard, refusal
from ensemble_tagger.web.project import ConflictError, StorageError
from ensemble_tagger.web.review_api import review_routes
from ensemble_tagger.web.tagging_api import tagging_routes
from ensemble_tagger.web.workbench import Workbench

_PAGES = {"compare": "Compare", "review": "Review", "docs": "API"}
_ERRORS = (
    'A failure is answered with {"detail": "why"} and the status 400 or 422 (a mistake in the request), '
    "401 or 403 (not allowed), 404, 409 (the project has changed, or has no model), 413 (too large) or 503 "
    "(the project file cannot be used)."
)


class _PageFiles(StaticFiles):
    """Typed by Python's own table. Windows's registry may call a script text, which no browser will run."""

    _types = mimetypes.MimeTypes()

    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers["content-type"] = self._types.guess_type(path)[0] or "application/octet-stream"
        return response


def create_app(bench: Workbench, token: str | None = None) -> FastAPI:
    # FastAPI's own documentation pages load their scripts from the network.
    app = FastAPI(
        title="ensemble-tagger", version=__version__, description=_ERRORS, docs_url=None, redoc_url=None
    )
    app.add_middleware(Guard, token=token)
    tagging_routes(bench, app.router)
    review_routes(bench, app.router)
    app.mount("/static", _PageFiles(directory=Path(__file__).with_name("static")))
    templates = jinja2.Environment(loader=jinja2.PackageLoader(__package__), autoescape=True)
    templates.globals["examples_of"] = examples_of

    @app.get("/", include_in_schema=False)
    def home() -> Response:
        return RedirectResponse("/compare" if bench.model else "/review")

    def page(request: Request) -> Response:
        name = request.scope["path"].strip("/")
        model = bench.model.path.name if bench.model else None
        context = {"page": name, "pages": _PAGES, "model": model, "formats": FORMATS, "openapi": app.openapi}
        return HTMLResponse(templates.get_template(f"{name}.html").render(context))

    for name in _PAGES:
        app.add_route(f"/{name}", page, include_in_schema=False)

    @app.exception_handler(EnsembleTaggerError)
    async def explain_error(_: Request, error: EnsembleTaggerError) -> Response:
        return refusal({ConflictError: 409, StorageError: 503}.get(type(error), 400), str(error))

    @app.exception_handler(RequestValidationError)
    async def explain_mistake(_: Request, error: RequestValidationError) -> Response:
        mistake = error.errors()[0]
        if isinstance(error.body, bytes):
            return refusal(422, "send JSON, with the header 'Content-Type: application/json'")
        place = ".".join(map(str, mistake["loc"])) or "body"
        return refusal(422, f"{place}: {mistake['msg']}")

    return app
