"""What the loop says about itself."""

from dataclasses import dataclass
from typing import Literal

Verdict = Literal["too-few", "improving", "levelling-off", "exhausted"]


@dataclass(frozen=True)
class Interval:
    """An estimate with its 95% interval."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Quality:
    """Estimated from audits alone. `None` means too few to tell."""

    precision: Interval | None
    recall: Interval | None
    examples: int  # positive examples among the training answers


@dataclass(frozen=True)
class Advice:
    """Whether more answers are likely to help. A page translates the verdict; `text` says it in English."""

    verdict: Verdict
    text: str
    paper_rule_met: bool  # Mallart et al.: F1 moved by under 0.001 in the last round of 20, or 60 rounds are done


@dataclass(frozen=True)
class Report:
    answers: int
    audits: int
    overall: Quality
    relations: dict[str, Quality]
    whole_sentences: bool  # whole sentences were audited; if not, recall is "among the entities found"
    curve: list[tuple[int, float]]  # the quick learner's F1 on the audits, after so many answers
    advice: Advice
    learners: dict[str, str]  # by relation, who predicts it: "starter", "quick", "joint" or "quick+joint"


@dataclass(frozen=True)
class Contest:
    """F1 on the held-out answers, of the model in use without the joint model, and with it."""

    held_out: int
    without_joint: float
    with_joint: float
    joint_wins: bool
