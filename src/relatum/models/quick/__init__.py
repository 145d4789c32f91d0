"""The quick learner: a frozen `encoder`, `features` computed once, and `ridge` heads that refit in an instant.

`pairs` and `tagger` say what the two heads predict. `model` runs them, and `blend` joins them to other models.
"""

from collections.abc import Sequence
from pathlib import Path

from relatum.document import Document
from relatum.models.base import Model, RunOptions, TrainOptions
from relatum.models.folder import Manifest
from relatum.models.quick.blend import Blend
from relatum.models.quick.fitting import fit_quick
from relatum.models.quick.model import QuickModel
from relatum.schema import Schema


def fit(documents: Sequence[Document], schema: Schema, options: TrainOptions, dev: Sequence[Document]) -> QuickModel:
    return fit_quick(documents, schema, options)


def load(folder: Path, manifest: Manifest, options: RunOptions) -> Model:
    return (Blend if "members" in manifest.settings else QuickModel).load(folder, manifest, options)
