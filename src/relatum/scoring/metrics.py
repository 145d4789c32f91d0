"""The metrics, by the names that users give."""

from collections.abc import Callable, Sequence

from relatum.document import Document
from relatum.errors import InputError
from relatum.scoring.ehealth import ehealth_scores
from relatum.scoring.scores import Scores
from relatum.scoring.semeval import semeval_scores
from relatum.scoring.strict import strict_scores

Metric = Callable[[Sequence[Document], Sequence[Document]], Scores]  # of the gold documents and the predicted ones

METRICS: dict[str, Metric] = {"strict": strict_scores, "ehealth-kd": ehealth_scores, "semeval": semeval_scores}


def find_metric(name: str) -> Metric:
    if name not in METRICS:
        raise InputError(f"There is no metric {name!r}. Choose one of: {', '.join(METRICS)}.")
    return METRICS[name]
