"""The server's routes."""

from typing import Any

from fastapi import FastAPI, Request
from fastapi.responses import JSONResponse, RedirectResponse, Response
from fastapi_offline import FastAPIOffline
from pydantic import BaseModel, Field

from relatum import __version__
from relatum.errors import RelatumError
from relatum.formats.jsonl import to_record
from relatum.models.base import Model
from relatum.web.extraction.admission import MAX_CHARACTERS, MAX_TEXTS, Admission, check_size
from relatum.web.extraction.batching import Batcher
from relatum.web.extraction.label_studio import label_studio_routes
from relatum.web.guard import Guard

HEALTH = {"status": "UP", "model_class": "relatum"}


class Texts(BaseModel):
    """Send UTF-8 JSON such as {"texts": ["Claire Morel dirige Aquitel."]}."""

    texts: list[str] = Field(
        fail_fast=True,
        max_length=MAX_TEXTS,
        description=f"At most {MAX_TEXTS:,} texts and {MAX_CHARACTERS:,} characters in all.",
        examples=[["Claire Morel dirige Aquitel."]],
    )


class EntityRecord(BaseModel):
    label: str
    spans: list[tuple[int, int]] = Field(description="Code points, end exclusive. Several only around a gap.")
    text: str
    score: float


class RelationRecord(BaseModel):
    label: str
    head: int = Field(description="A position in `entities`.")
    tail: int
    score: float
    status: str = Field("asserted", description="Or former, denied, planned, alleged.")
    symmetric: bool = False


class Record(BaseModel):
    text: str
    entities: list[EntityRecord]
    relations: list[RelationRecord]


class Documents(BaseModel):
    documents: list[Record] = Field(description="One for each text, in order.")


def create_app(model: Model, token: str | None = None, version: str = "relatum") -> FastAPI:
    """The ASGI application. `version` is the model's name in Label Studio."""
    app = FastAPIOffline(
        title="relatum",
        summary="Entities and typed relations from French, Spanish or English text.",
        version=__version__,
        redoc_url=None,
        swagger_ui_parameters={"validatorUrl": None, "tryItOutEnabled": True},
    )
    app.add_middleware(Guard, token=token, public=("/health",), inline_scripts=("/docs",))
    admission, batcher = Admission(), Batcher(model)

    @app.post(
        "/extract",
        response_model=Documents,
        openapi_extra={"requestBody": {"content": {"application/json": {"schema": Texts.model_json_schema()}}}},
        responses={
            413: {"description": "Too much text."},
            422: {"description": "A malformed request."},
            503: {"description": "Overloaded: try again."},
        },
    )
    async def extract(request: Request) -> Response:
        """Find the entities and relations of each text."""
        async with admission.body(request, Texts) as body:
            check_size(body.texts)
            return JSONResponse({"documents": [to_record(document) for document in await batcher.extract(body.texts)]})

    @app.get("/health")
    async def health() -> dict[str, str]:
        """Needs no token."""
        return HEALTH

    @app.get("/schema")
    async def schema() -> dict[str, Any]:
        """The model's entity and relation types."""
        return model.schema.to_json()

    @app.get("/", include_in_schema=False)
    async def home(request: Request) -> Response:
        return RedirectResponse("docs") if "text/html" in request.headers.get("accept", "") else JSONResponse(HEALTH)

    @app.exception_handler(RelatumError)
    async def refuse(request: Request, error: RelatumError) -> Response:
        return JSONResponse({"detail": str(error)}, 422)

    app.include_router(label_studio_routes(admission, batcher, version))
    return app
