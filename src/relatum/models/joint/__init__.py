"""The default system: one encoder pass scores every span and every pair of entities.

Training: `plan` reads the settings off the data, `examples` makes targets, `training` fits the
`network`, and `calibration` sets thresholds and precision. Extraction needs no torch: `models.passages`
cuts the text, `inference` runs the exported graphs, `decoding` reads their scores, `model` streams.
"""

from collections.abc import Sequence

from relatum.document import Document
from relatum.models.base import TrainOptions
from relatum.models.joint.model import JointModel, load
from relatum.schema import Schema

__all__ = ["JointModel", "fit", "load"]


def fit(documents: Sequence[Document], schema: Schema, options: TrainOptions, dev: Sequence[Document]) -> JointModel:
    from relatum.models.joint.fitting import fit_joint

    return fit_joint(documents, schema, options, dev)
