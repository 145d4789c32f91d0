"""`settings.toml`: the few choices that a project keeps about its learners."""

from pathlib import Path

import tomlkit
from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from relatum.edited_toml import read_toml
from relatum.errors import ProjectError
from relatum.files import replacing
from relatum.models.systems import SYSTEMS


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    system: str = Field(
        default="joint", description="What is trained in the background, to compete with the quick learner."
    )
    language: str = Field(default="", description="fr, es or en. Only the published systems need it.")
    start_from: str = Field(default="starter", description='The model to begin from: "starter", a model folder, or "".')
    encoder: str = Field(default="", description='A Hugging Face name or a folder; "" is the default encoder.')
    doubled_share: float = Field(
        default=0.1, ge=0, le=1, description="The share of questions that a second annotator gets."
    )

    @field_validator("system")
    @classmethod
    def _is_known(cls, system: str) -> str:
        if system not in SYSTEMS:
            raise ValueError(f"choose one of: {', '.join(SYSTEMS)}")
        return system


def checked_settings(values: dict[str, object], place: str) -> Settings:
    try:
        return Settings.model_validate(values)
    except ValidationError as error:
        problem = error.errors()[0]
        fix = f"The settings are: {', '.join(Settings.model_fields)}" if "extra" in problem["type"] else problem["msg"]
        raise ProjectError(f"{place}: {problem['loc'][0]} cannot be {problem['input']!r}. {fix}.") from None


def read_settings(path: Path) -> Settings:
    return checked_settings(read_toml(path, ProjectError)[0] if path.exists() else {}, str(path))


def write_settings(path: Path, settings: Settings) -> None:
    document = tomlkit.document()
    for name, field in Settings.model_fields.items():
        document.add(tomlkit.comment(field.description or "")).add(name, getattr(settings, name)).add(tomlkit.nl())
    with replacing(path) as new:
        new.write_text(tomlkit.dumps(document), encoding="utf-8")
