"""What the annotation page may ask of its server."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import unquote

from fastapi import APIRouter, Body, Depends, Header, HTTPException, Query, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import FileResponse
from pydantic import TypeAdapter
from starlette.background import BackgroundTask
from starlette.datastructures import UploadFile
from starlette.responses import Response

from relatum.api import transfers
from relatum.project import browsing
from relatum.project.records import Reply
from relatum.project.schema_file import bundled_names, bundled_schema
from relatum.project.schema_form import SchemaForm, save_form, schema_version, to_form
from relatum.project.verdicts import Verdict, to_reply
from relatum.project.workbench import Workbench

ASK_WAIT_SECONDS = 2  # the page then shows that it is waiting, and asks again
MOST_FILES = 20_000
Offset = Annotated[int, Query(ge=0, lt=1 << 62)]
_json = TypeAdapter[Any](Any).dump_json


@dataclass(frozen=True)
class _Caller:
    bench: Workbench
    name: str
    page: str
    manages: bool


async def _caller(
    request: Request,
    annotator: str = Header("", max_length=600),
    page: str = Header("", max_length=100),
    project: str = Header(""),
) -> _Caller:
    """A secret link says who calls. Without links, the page does."""
    state = request.app.state
    if project and project != state.bench.project.identity:
        raise HTTPException(409, "This address now serves another project. Reload the page to work on that one.")
    linked = request.scope["user"]
    name = linked or unquote(annotator).strip() or state.default_annotator
    return _Caller(state.bench, name, page, manages=not linked or linked in state.managers)


Caller = Annotated[_Caller, Depends(_caller)]


async def _manager(caller: Caller) -> _Caller:
    if not caller.manages:
        raise HTTPException(403, "Only a manager's link can do this. Start the server with --manager NAME to get one.")
    return caller


Manager = Annotated[_Caller, Depends(_manager)]
router = APIRouter()


def _reply(content: object) -> Response:
    """Bytes are JSON already."""
    body = content if isinstance(content, bytes) else _json(content)
    return Response(body, media_type="application/json", headers={"cache-control": "no-store"})


@router.get("/state")
def state(caller: Caller, request: Request) -> Response:
    bench, project = caller.bench, caller.bench.project
    bench.heard_from(caller.page)
    return _reply(
        {
            "project": project.identity,
            "name": project.path.resolve().name,
            "annotator": caller.name,
            "linked": bool(request.scope["user"]),
            "manages": caller.manages,
            "documents": len(project.documents),
            "answers": project.log.count(),
            "schema": schema_version(project.types()),
            "problem": bench.problem,
            "training": bench.retraining.describe(bench.learning),
            "extraction": request.app.state.extraction.describe(),
            "exports": {content: list(formats) for content, formats in transfers.EXPORTS.items()},
        }
    )


@router.post("/questions")
def questions(caller: Caller, count: Annotated[int, Body(embed=True, ge=1, le=20)]) -> Response:
    cards, state = caller.bench.ask(caller.name, caller.page, count, ASK_WAIT_SECONDS)
    return _reply({"cards": cards, "state": state})


@router.post("/release")
def release(caller: Caller, keys: Annotated[list[str] | None, Body(embed=True)] = None) -> None:
    caller.bench.release(caller.page, keys)


@router.post("/answers")
def answer(caller: Caller, reply: Reply) -> None:
    caller.bench.answer(reply, caller.name, caller.page)


@router.post("/undo")
def undo(caller: Caller, token: Annotated[str, Body(embed=True, max_length=100)]) -> None:
    caller.bench.undo(token, caller.name)


@router.post("/verdicts")
def verdict(caller: Caller, verdict: Verdict) -> None:
    caller.bench.answer(to_reply(verdict, caller.bench.project), caller.name, caller.page)


@router.get("/cards")
def cards(caller: Caller, document: Offset, start: Offset, end: Offset, whole: bool) -> Response:
    return _reply(browsing.cards_about(caller.bench, document, (start, end), whole))


@router.get("/article")
def article(caller: Caller, document: Offset, start: Offset, end: Offset) -> Response:
    return _reply(browsing.article(caller.bench.project, document, (start, end)))


@router.post("/search")
def search(
    caller: Caller, query: Annotated[str, Body(max_length=2000)], by: Annotated[Literal["words", "likeness"], Body()]
) -> Response:
    return _reply(browsing.search(caller.bench, query, by))


@router.get("/review")
def review(caller: Caller, which: browsing.Listing, offset: Offset = 0, containing: str = "") -> Response:
    return _reply(browsing.review(caller.bench, which, offset, containing))


@router.get("/report")
def report(caller: Caller) -> Response:
    return _reply(caller.bench.learnt().loop.report())


@router.post("/training")
def train(caller: Caller) -> None:
    caller.bench.retraining.request()


@router.get("/schema")
def schema(caller: Caller) -> Response:
    return _reply(to_form(caller.bench.project.types()))


@router.post("/schema")
def edit_schema(caller: Manager, form: SchemaForm) -> None:
    save_form(caller.bench.project, form)
    caller.bench.refresh()


@router.get("/schemas")
def schemas() -> Response:
    return _reply({name: bundled_schema(name).to_json() for name in bundled_names()})


@router.get("/documents")
def documents(caller: Manager, containing: str = Query("", max_length=1000)) -> Response:
    return _reply(caller.bench.project.documents.names(containing))


@router.post("/documents")
async def add(caller: Manager, request: Request) -> Response:
    async with request.form(max_files=MOST_FILES) as form:
        files = [(item.filename or "", item.file) for item in form.getlist("files") if isinstance(item, UploadFile)]
        added, unreadable = await run_in_threadpool(transfers.add_files, caller.bench.project, files)
    caller.bench.refresh()
    return _reply({"added": added, "unreadable": unreadable})


@router.post("/removal")
def remove(caller: Manager, name: Annotated[str, Body(embed=True)]) -> None:
    caller.bench.project.remove([caller.bench.project.documents.number(name)])
    caller.bench.refresh()


@router.post("/extraction")
def extract(caller: Caller, request: Request, run: Annotated[bool, Body(embed=True)]) -> None:
    extraction = request.app.state.extraction
    (extraction.start if run else extraction.stop)()


@router.get("/graph")
def graph(_: Caller, request: Request) -> Response:
    return _reply(request.app.state.graph.json())


@router.get("/export")
def export(caller: Manager, content: transfers.Content, format: str) -> Response:
    scratch = transfers.scratch_folder(caller.bench.project)  # it also goes if the export fails
    path, losses = transfers.export(caller.bench.project, content, format, Path(scratch.name))
    headers = {"x-file-name": path.name, "x-left-out": json.dumps(losses), "cache-control": "no-store"}
    return FileResponse(path, filename=path.name, headers=headers, background=BackgroundTask(scratch.cleanup))
