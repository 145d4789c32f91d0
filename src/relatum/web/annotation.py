"""The annotation server: its start, its page, and how errors reach the page."""

import getpass
import os
import webbrowser
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from socket import gethostname
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse, Response
from fastapi.staticfiles import StaticFiles
from pydantic import ValidationError
from starlette.types import ASGIApp, Receive, Scope, Send
from threadpoolctl import threadpool_limits

from relatum.api.exploring import ExplorerData
from relatum.api.transfers import clear_scratch_folders
from relatum.errors import InputError, ModelError, ProjectError, RelatumError
from relatum.graphs.page import STATIC as EXPLORER
from relatum.models.encoder.runtime import usable_cores
from relatum.progress import log
from relatum.project.extraction_job import ExtractionJob
from relatum.project.project import Project
from relatum.project.workbench import Workbench
from relatum.web.annotation_routes import router
from relatum.web.guard import LOOPBACK, Guard, address, is_loopback, listen, server_for

PAGE = Path(__file__).with_name("annotation_page")
PORT = 8470
LARGEST_UPLOAD = 256 << 20  # dropped files, which go to the disk as they come
LARGEST_REQUEST = 8 << 20  # anything else, which is parsed in memory


def annotate(
    project: str | os.PathLike[str],
    port: int = PORT,
    *,
    host: str = LOOPBACK,
    annotators: Sequence[str] = (),
    managers: Sequence[str] = (),
    new_links: bool = False,
    browser: bool = True,
) -> None:
    """Serve the annotation page until interrupted.

    With `annotators` or `managers`, each gets a secret link and nobody else gets in. Any `host` but this machine
    needs them. Only managers can add or erase documents, edit the types and export.
    """
    names = list(dict.fromkeys(name.strip() for name in (*managers, *annotators) if name.strip()))
    if not names and not is_loopback(host):
        raise InputError(
            f"Other machines could reach {host!r}, so each person needs a secret link. "
            "Name them, as in --manager Ana --annotator Yann."
        )
    with Project.open(Path(project)) as opened:
        opened.stamp()  # a broken schema or setting is best reported here, before the page opens
        secrets = opened.secrets(names, new_links) if names else {}
        with Workbench(opened) as bench, listen(host, port, next(iter(secrets.values()), None)) as listener:
            url = address(listener) if is_loopback(host) else address(listener).replace("localhost", gethostname())
            links = {name: f"{url}/?token={secret}" for name, secret in secrets.items()}
            print("\n".join(f"{name}: {link}" for name, link in links.items()) or url, flush=True)
            log.info(f"Annotating {opened.path}. Every answer is saved as it comes. Stop with Ctrl-C.")
            if browser:
                webbrowser.open(links[names[0]] if names else url)
            app = annotation_app(bench, secrets, {name.strip() for name in managers})
            # A core is left to the browser: numpy's threads spin while they wait, and would delay the next question.
            with suppress(KeyboardInterrupt), threadpool_limits(max(1, usable_cores() - 1)):
                server_for(app).run([listener])
            app.state.extraction.stop()


def annotation_app(
    bench: Workbench, secrets: Mapping[str, str] | None = None, managers: Collection[str] = ()
) -> FastAPI:
    clear_scratch_folders(bench.project)
    app = FastAPI(openapi_url=None)
    app.state.bench, app.state.extraction, app.state.graph = bench, ExtractionJob(bench), ExplorerData(bench.project)
    app.state.default_annotator, app.state.managers = _login(), managers
    app.add_middleware(_guarded, secrets=secrets)
    app.include_router(router, prefix="/api")
    # The addresses mirror the package's folders, so that one relative import suits the browser and the type checker.
    app.mount("/web/annotation_page", _Revalidated(directory=PAGE))
    app.mount("/graphs/static", _Revalidated(directory=EXPLORER))
    app.add_api_route("/", lambda: FileResponse(PAGE / "index.html", headers={"cache-control": "no-cache"}))
    for kind in (RelatumError, OSError, RequestValidationError, ValidationError):
        app.add_exception_handler(kind, _explain)
    return app


def _guarded(app: ASGIApp, secrets: Mapping[str, str] | None) -> ASGIApp:
    uploads, others = (Guard(app, users=secrets, max_body=limit) for limit in (LARGEST_UPLOAD, LARGEST_REQUEST))

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        await (uploads if scope.get("path") == "/api/documents" else others)(scope, receive, send)

    return guarded


class _Revalidated(StaticFiles):
    """Or a browser would mix the scripts of two versions after an upgrade."""

    def file_response(self, *arguments: Any, **keywords: Any) -> Response:
        response = super().file_response(*arguments, **keywords)
        response.headers["cache-control"] = "no-cache"
        return response


def _explain(_: Request, error: Exception) -> JSONResponse:
    """The page sends an answer again after a 503, such as for a full disk, and never after a 422."""
    if isinstance(error, RequestValidationError | ValidationError):
        first = error.errors()[0]
        return JSONResponse({"detail": f"{'.'.join(map(str, first['loc']))}: {first['msg']}."}, 422)
    return JSONResponse({"detail": str(error)}, 503 if isinstance(error, ProjectError | ModelError | OSError) else 422)


def _login() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return "annotator"
