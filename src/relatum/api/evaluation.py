"""The verb `evaluate`."""

from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from relatum.api.conversion import Inputs, paths_among, read
from relatum.document import UNTYPED, Document
from relatum.errors import InputError
from relatum.models.folder import MANIFEST
from relatum.project import is_project
from relatum.scoring.alignment import is_judged
from relatum.scoring.bootstrap import Difference, f1_interval, paired_difference
from relatum.scoring.metrics import find_metric
from relatum.scoring.scores import Counts, Score, Scores


@dataclass(frozen=True)
class Evaluation(Scores):
    """Scores, with an interval and any comparison for each part: entities, relations and maybe overall."""

    metric: str
    intervals: dict[str, tuple[float, float]]
    against: dict[str, Difference]

    @property
    def parts(self) -> dict[str, Score]:
        return {name: getattr(self, name) for name in self.intervals}

    def to_json(self) -> dict[str, Any]:
        report: dict[str, Any] = {"metric": self.metric, "documents": self.documents, "skipped": self.skipped}
        for name, score in self.parts.items():
            report[name] = {
                **_figures(score),
                **asdict(score.micro),
                "interval": list(self.intervals[name]),
                "micro_f1": score.micro.f1,
                "macro_f1": score.macro_f1,
            }
            if name != "overall":
                report[name]["types"] = {label: _figures(n) | asdict(n) for label, n in score.types.items()}
        if self.against:
            report["against"] = {name: asdict(difference) for name, difference in self.against.items()}
        return report


def evaluate(
    gold: Inputs, predicted: Inputs, metric: str = "strict", against: Inputs | None = None, seed: int = 0
) -> Evaluation:
    """Score predictions against gold labels. `against` is a second system's predictions, to compare with."""
    measure = find_metric(metric)
    truth = list(read(gold))
    if not any(map(is_judged, truth)):
        raise InputError(f"{_name(gold, 'The gold data')} has no labelled document. Give the gold labels first.")
    is_untyped = {entity.label for document in truth for entity in document.entities or []} == {UNTYPED}

    def score(predictions: Inputs, role: str) -> Scores:
        for path in paths_among(predictions):
            if is_project(path) or (path / MANIFEST).is_file():
                raise InputError(
                    f"{path} holds a model, and no predictions. Run `relatum extract {path} GOLD --out FILE`, and give "
                    "that file. To score a project's labels, `convert` it to a file first."
                )
        documents = list(read(predictions, gold=truth))
        if documents and all(document.entities is None for document in documents):
            raise InputError(f"{_name(predictions, role)} has text but no predictions. Give what `extract` wrote.")
        if is_untyped:
            documents = list(map(_untyped, documents))
        try:
            return measure(truth, documents)
        except InputError as error:
            raise InputError(f"{_name(predictions, role)}: {error}") from error

    scores = score(predicted, "The predicted data")
    names = ["entities", "relations", "overall"] if metric == "ehealth-kd" else ["entities", "relations"]
    intervals = {name: f1_interval(getattr(scores, name), scores.documents, seed) for name in names}
    differences = {}
    if against is not None:
        other = score(against, "The other system's data")
        for name in names:
            differences[name] = paired_difference(getattr(scores, name), getattr(other, name), scores.documents, seed)
    return Evaluation(
        scores.entities, scores.relations, scores.documents, scores.skipped, metric, intervals, differences
    )


def _untyped(document: Document) -> Document:
    """For gold data that gives no entity types, such as a typed table, any predicted type is right."""
    return replace(document, entities=document.entities and [replace(e, label=UNTYPED) for e in document.entities])


def _name(inputs: Inputs, role: str) -> str:
    return str(inputs) if isinstance(inputs, str | Path) else role


def _figures(score: Score | Counts) -> dict[str, float]:
    return {"precision": score.precision, "recall": score.recall, "f1": score.f1}
