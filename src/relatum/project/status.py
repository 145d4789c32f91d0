"""Where a project stands, as data and in plain words."""

from dataclasses import asdict, dataclass
from typing import Any

from relatum.active.reports import Contest, Interval, Quality, Report
from relatum.schema import Schema

TOO_FEW = "too few to tell"


@dataclass(frozen=True)
class Status:
    documents: int
    imported: int  # documents that came with labels
    annotators: dict[str, int]  # how many answers each gave, skips apart
    schema: Schema
    report: Report | None = None  # None before the first label
    contest: Contest | None = None  # None before the first training

    @property
    def answers(self) -> int:
        return sum(self.annotators.values())

    def to_json(self) -> dict[str, Any]:
        return {"answers": self.answers, **asdict(self)}

    def __str__(self) -> str:
        lines = [
            f"Documents: {self.documents:,}" + (f" ({self.imported:,} came with labels)" if self.imported else ""),
            f"Types: {len(self.schema.entities)} of entities, {len(self.schema.relations)} of relations",
            f"Answers: {self.answers:,}" + (f" ({self.report.audits:,} are audits)" if self.report else ""),
        ]
        if len(self.annotators) > 1:
            lines.append("By: " + ", ".join(f"{name} {count:,}" for name, count in sorted(self.annotators.items())))
        if self.report is None:
            step = "answer questions with `relatum annotate`" if self.documents else "add documents with `relatum add`"
            return "\n".join([*lines, f"Quality: {TOO_FEW}. Next, {step}."])
        scope = "whole sentences" if self.report.whole_sentences else "pairs, so recall is among the entities found"
        lines += ["", *_table(self.report), "", f"The 95% intervals come from audits of {scope}."]
        if self.contest:
            lines.append(self.describe_contest(self.contest))
        rule = "met" if self.report.advice.paper_rule_met else "not met"
        return "\n".join([*lines, self.report.advice.text, f"The stopping rule of Mallart et al. is {rule}."])

    @staticmethod
    def describe_contest(contest: Contest) -> str:
        if contest.with_joint > contest.without_joint:
            outcome = "It is in use." if contest.joint_wins else "Those are too few to be sure, so it is not in use."
        else:
            outcome = "It is used only to find entities." if contest.joint_wins else "It is not in use."
        return (
            f"On {contest.held_out:,} held-out answers, the F1 of relations is {contest.with_joint:.2f} with the "
            f"trained model and {contest.without_joint:.2f} without it. {outcome}"
        )


def _table(report: Report) -> list[str]:
    def interval(estimate: Interval | None) -> str:
        return f"{estimate.value:.2f} ({estimate.low:.2f} to {estimate.high:.2f})" if estimate else TOO_FEW

    def row(name: str, quality: Quality, learner: str) -> list[str]:
        return [name, str(quality.examples), interval(quality.precision), interval(quality.recall), learner]

    rows = [
        ["Relation", "Examples", "Precision", "Recall", "Learner"],
        *(row(name, quality, report.learners.get(name, "")) for name, quality in report.relations.items()),
        row("All relations", report.overall, ""),
    ]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, cells, widths)).rstrip() for cells in rows]
