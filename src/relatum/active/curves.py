"""A simulation's results: the mean over seeds, as JSON, a table and a picture."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

from relatum.active.questions import Answer, PairQuestion
from relatum.active.simulation import Point, Run


@dataclass(frozen=True)
class Simulation:
    """The runs of each strategy. `measure` names the part of the scores that the curves show."""

    runs: dict[str, list[Run]]
    measure: str = "relations"
    raw: bool = False

    @property
    def curves(self) -> dict[str, list[dict[str, Any]]]:
        """For each strategy and point: the mean F1, the lowest and highest of the seeds, and the expert's minutes."""
        return {name: [self._mean(points) for points in _side_by_side(runs)] for name, runs in self.runs.items()}

    @property
    def by_relation(self) -> dict[str, dict[str, float]]:
        """For each strategy, each relation's mean F1 at the end."""
        result = {}
        for name, runs in self.runs.items():
            last = [run.points[-1].scores.relations.types for run in runs]
            labels = sorted({label for types in last for label, counts in types.items() if counts.gold})
            result[name] = {label: fmean(types[label].f1 for types in last) for label in labels}
        return result

    @property
    def none_share(self) -> dict[str, float]:
        """For each strategy, the share of its questions that were answered with no relation."""
        return {
            name: fmean(not (a.statements or a.relations or a.skipped) for run in runs for a in run.answers)
            for name, runs in self.runs.items()
        }

    def to_json(self) -> dict[str, Any]:
        return {key: getattr(self, key) for key in ("measure", "curves", "by_relation", "none_share")}

    def plot(self, path: Path) -> None:
        """The learning curves, each with a band from its lowest seed to its highest."""
        from matplotlib.figure import Figure

        figure = Figure(figsize=(7, 4.2), dpi=150, layout="constrained")
        axes = figure.subplots()
        for number, (name, curve) in enumerate(self.curves.items()):
            x, mean, low, high = (
                [p[key] for p in curve] for key in ("minutes" if self.raw else "answers", "f1", "low", "high")
            )
            (line,) = axes.plot(x, mean, marker="osD^vPX"[number % 7], markersize=4, label=name)
            axes.fill_between(x, low, high, color=line.get_color(), alpha=0.15, linewidth=0)
        axes.set_xlabel("The expert's estimated minutes" if self.raw else "Answers")
        measure = "relations" if self.measure == "relations" else "entities and relations"
        axes.set_ylabel(f"F1 of {measure}, {'from raw text' if self.raw else 'given the entities'}")
        axes.set_xlim(left=0)
        axes.grid(alpha=0.25)
        axes.spines[["top", "right"]].set_visible(False)
        axes.legend(frameon=False, loc="lower right")
        figure.savefig(path)

    def _mean(self, points: list[Point]) -> dict[str, Any]:
        f1 = [getattr(point.scores, self.measure).f1 for point in points]
        mean = {"answers": max(point.answers for point in points), "f1": fmean(f1), "low": min(f1), "high": max(f1)}
        mean["minutes"] = round(fmean(point.minutes for point in points), 1)
        return mean | ({"entity_f1": fmean(point.scores.entities.f1 for point in points)} if self.raw else {})


def question_record(answer: Answer) -> dict[str, Any]:
    """One question and its answer, for reading."""
    question = answer.question
    record: dict[str, Any] = {"text": question.sentence.text, "audit": question.audit is not None}
    if not isinstance(question, PairQuestion):
        return record | {"kind": "sentence", "entities": len(answer.entities), "relations": len(answer.relations)}
    ends = {"head": question.head, "tail": question.tail}
    record |= {"kind": "pair"} | {key: {"label": e.label, "spans": e.spans, "text": e.text} for key, e in ends.items()}
    other = "skip" if answer.skipped else "wrong entity" if answer.wrong_entities else "none"
    said = answer.statements[0] if answer.statements else None
    return record | {"answer": said.label if said else other, "reverse": bool(said and said.reverse)}


def _side_by_side(runs: list[Run]) -> Iterator[list[Point]]:
    """A run that used up its pool early keeps its last point. No number of answers comes twice."""
    longest, answers = max(len(run.points) for run in runs), -1
    for number in range(longest):
        points = [run.points[min(number, len(run.points) - 1)] for run in runs]
        if answers < (answers := max(point.answers for point in points)):
            yield points
