"""The routes of a Label Studio ML backend. It pre-annotates, and never calls Label Studio back."""

from dataclasses import dataclass, replace
from statistics import fmean
from typing import Any
from xml.etree import ElementTree

from fastapi import APIRouter, HTTPException, Request
from fastapi.responses import JSONResponse, Response
from pydantic import BaseModel, Field

from relatum.document import ASSERTED, Document
from relatum.errors import InputError
from relatum.formats.checks import marked_label
from relatum.formats.label_studio import to_result
from relatum.progress import log
from relatum.schema import Schema, label_key
from relatum.web.extraction.admission import MAX_TEXTS, Admission, check_size
from relatum.web.extraction.batching import Batcher

UNNAMED_COLUMN = "$undefined$"  # where Label Studio puts the lines of an uploaded text file
MAX_CONFIGURATION, MAX_LABEL_SETS = 1_000_000, 100  # characters, and <Labels> tags
TRAINING_EVENTS = ("ANNOTATION_CREATED", "ANNOTATION_UPDATED", "ANNOTATION_DELETED", "START_TRAINING")


class Setup(BaseModel):
    """Send the labelling configuration as {"schema": "<View>...</View>"}."""

    configuration: str | None = Field(None, alias="schema")


class Task(BaseModel):
    data: dict[str, Any]


class Tasks(BaseModel):
    """Send {"tasks": [{"data": {"text": "..."}}], "label_config": "<View>...</View>"}."""

    tasks: list[Task] = Field(fail_fast=True, max_length=MAX_TEXTS)
    label_config: str | None = None


class Event(BaseModel):
    """Send {"action": "..."}."""

    action: str = ""


@dataclass(frozen=True)
class Configuration:
    """What a project's labelling configuration asks for. Labels are by key; with none declared, all pass."""

    from_name: str
    to_name: str
    text_key: str
    entity_labels: dict[str, str]
    relation_labels: dict[str, str]


def label_studio_routes(admission: Admission, batcher: Batcher, version: str) -> APIRouter:
    router = APIRouter(tags=["Label Studio"])

    @router.post("/setup")
    async def setup(request: Request) -> dict[str, str]:
        """Check a project's labelling configuration, and name the model."""
        async with admission.body(request, Setup) as body:
            _warn_of_undeclared(_configuration(body.configuration, batcher.model.schema), batcher.model.schema)
        return {"model_version": version}

    @router.post("/predict")
    async def predict(request: Request) -> Response:
        """Pre-annotate tasks with entities and relations."""
        async with admission.body(request, Tasks) as body:
            configuration = _configuration(body.label_config, batcher.model.schema)
            texts = [_text(task, number, configuration.text_key) for number, task in enumerate(body.tasks, 1)]
            check_size(texts)
            predictions = [_prediction(document, configuration, version) for document in await batcher.extract(texts)]
            return JSONResponse({"results": predictions})

    @router.post("/webhook")
    async def webhook(request: Request) -> Response:
        """Acknowledge an event. The server does not train: export the labels and run `relatum train`."""
        async with admission.body(request, Event) as body:
            if body.action in TRAINING_EVENTS:
                return JSONResponse({"status": "ok", "result": "Ignored: this backend only predicts."}, 201)
            return JSONResponse({"status": "Unknown event"})

    return router


def _configuration(xml: str | None, schema: Schema) -> Configuration:
    if not xml:
        return Configuration("label", "text", "text", {}, {})
    if len(xml) > MAX_CONFIGURATION or xml.count("<Labels") > MAX_LABEL_SETS:
        limits = f"{MAX_CONFIGURATION:,} characters or {MAX_LABEL_SETS} <Labels> tags"
        raise HTTPException(413, f"The labelling configuration has over {limits}. Shorten it.")
    if "<!DOCTYPE" in xml:
        raise InputError("The labelling configuration has a DOCTYPE. Remove it.")
    try:
        view = ElementTree.fromstring(xml)
    except ElementTree.ParseError as error:
        raise InputError(f"The labelling configuration is not XML ({error}). Correct it.") from None
    texts = {text.get("name"): text for text in view.iter("Text") if text.get("valueType") != "url"}
    choices = [labels for labels in view.iter("Labels") if labels.get("toName") in texts]
    if not choices:
        raise InputError("The labelling configuration has no <Labels> for a <Text> held in the task. Add them.")
    known = set(map(label_key, schema.entity_names))
    labels = max(choices, key=lambda labels: len(known.intersection(_declared(labels, "Label"))))
    text = texts[labels.get("toName")]
    return Configuration(
        labels.get("name", ""),
        text.get("name", ""),
        text.get("value", "").removeprefix("$"),
        _declared(labels, "Label"),
        _declared(view, "Relation"),
    )


def _declared(parent: ElementTree.Element, tag: str) -> dict[str, str]:
    """Results name a label by its alias if it has one."""
    spellings = [(child.get("value", ""), child.get("alias") or child.get("value", "")) for child in parent.iter(tag)]
    return {label_key(name): stored for value, stored in spellings for name in (value, stored)}


def _spelled(label: str, declared: dict[str, str]) -> str | None:
    return declared.get(label_key(label)) if declared else label


def _warn_of_undeclared(configuration: Configuration, schema: Schema) -> None:
    missing = [name for name in schema.entity_names if not _spelled(name, configuration.entity_labels)]
    missing += [name for name in schema.relation_names if not _spelled(name, configuration.relation_labels)]
    if missing:
        log.warning(f"The Label Studio project does not declare {', '.join(missing)}, so it will not be given those.")


def _text(task: Task, number: int, key: str) -> str:
    value: Any = task.data
    for part in [key] if key in task.data else key.split("."):
        value = value.get(part) if isinstance(value, dict) else None
    value = task.data.get(UNNAMED_COLUMN) if value is None else value
    if not isinstance(value, str):
        raise InputError(f"Task {number} has no text under {key[:100]!r}. Match its data to <Text value>.")
    return value


def _prediction(document: Document, configuration: Configuration, version: str) -> dict[str, Any]:
    """Only declared labels: Label Studio strips any other on saving, which would make a denied tie a bare arrow."""
    entities, relations = [], []
    positions: dict[int, int] = {}
    for position, entity in enumerate(document.entities or []):
        if label := _spelled(entity.label, configuration.entity_labels):
            positions[position] = len(positions)
            entities.append(replace(entity, label=label))
    for relation in document.relations or []:
        label = _spelled(marked_label(relation), configuration.relation_labels)
        if label and relation.head in positions and relation.tail in positions:
            head, tail = positions[relation.head], positions[relation.tail]
            relations.append(replace(relation, label=label, head=head, tail=tail, status=ASSERTED))
    kept = Document(document.text, entities=entities, relations=relations)
    scores = [item.score for item in entities + relations if item.score is not None]
    return {
        "result": to_result(kept, configuration.from_name, configuration.to_name),
        "score": fmean(scores or [0]),
        "model_version": version,
    }
