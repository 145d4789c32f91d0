"""How long and how hard to train: the presets, and a user's changes to them."""

from dataclasses import dataclass, fields, replace

from relatum.errors import InputError
from relatum.models.base import DEFAULT_ENCODER, TrainOptions


@dataclass(frozen=True)
class Recipe:
    layers: int | None = 6  # of the default encoder; another encoder is used whole
    most_epochs: int = 24
    subwords: int = 600_000  # read in all, at most: this bounds the time on a large corpus
    batch_subwords: int = 256
    encoder_rate: float = 2e-4  # at the top of an encoder 384 wide; wider ones get less
    lowest_rate_share: float = 0.3  # of that rate, at the bottom
    frozen_share: float = 0.34  # of the encoder, from its embeddings up
    head_rate: float = 1e-3
    masked_share: float = 0.1  # of subwords
    swapped_share: float = 0.2  # of names


PRESETS = {"fast": Recipe(), "best": Recipe(layers=None, most_epochs=60, subwords=3_000_000)}


def choose_recipe(options: TrainOptions) -> Recipe:
    if options.preset not in PRESETS:
        raise InputError(f"There is no preset {options.preset!r}. Choose {' or '.join(PRESETS)}.")
    known = [field.name for field in fields(Recipe)]
    for key, value in options.settings.items():
        if key not in known:
            raise InputError(f"The joint model has no setting {key!r}. It has: {', '.join(known)}.")
        kinds = (int, float) if isinstance(getattr(Recipe, key), float) else (int,)
        if not isinstance(value, kinds) or value < 0 or (value == 0 and kinds == (int,)):
            raise InputError(f"The setting {key} is {value!r}. Give a positive number, such as {getattr(Recipe, key)}.")
    recipe = PRESETS[options.preset]
    if options.encoder not in (None, DEFAULT_ENCODER):
        recipe = replace(recipe, layers=None)
    return replace(recipe, **options.settings)
