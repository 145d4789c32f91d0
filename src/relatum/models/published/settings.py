"""The choices that `train --set KEY=VALUE` offers for the published systems."""

from pathlib import Path
from typing import Any

from pydantic import BaseModel, PositiveInt, ValidationError

from relatum.errors import InputError

DEEPNER_ARE, BASE, CGCN, BERT = "deepner-are", "detector-base", "detector-cgcn", "detector-bert"
KEYS = {
    DEEPNER_ARE: ("vectors", "dependencies", "attention", "scope_rules", "learned_rules"),
    BASE: ("vectors",),
    CGCN: ("vectors",),
    BERT: ("vectors", "layers"),
}


class Settings(BaseModel, frozen=True):
    vectors: Path | None = None  # a word2vec file, in place of the pipeline's vectors
    dependencies: bool = True
    attention: bool = True
    scope_rules: bool = True
    learned_rules: bool = True
    layers: PositiveInt | None = None  # how many of the encoder's layers are kept


def read_settings(system: str, given: dict[str, Any]) -> Settings:
    values = {key.replace("-", "_"): value for key, value in given.items()}
    for key in values:
        if key not in KEYS[system]:
            raise InputError(f"{system} has no setting {key!r}. Its settings are: {', '.join(KEYS[system])}.")
    try:
        return Settings(**values)
    except ValidationError as error:
        problem = error.errors()[0]
        raise InputError(f"The setting {problem['loc'][0]}={problem['input']} is wrong. {problem['msg']}.") from error
