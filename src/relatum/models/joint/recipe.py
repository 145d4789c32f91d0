"""How long and how hard to train: the presets, and a user's changes to them."""

from dataclasses import dataclass, fields, replace

from relatum.errors import InputError
from relatum.models.base import DEFAULT_ENCODER, TrainOptions


@dataclass(frozen=True)
class Recipe:
    encoder: str = DEFAULT_ENCODER
    layers: int | None = 6  # an encoder that the user names is used whole
    kept_share: float = 0.5  # of each layer's feed-forward units
    starter_share: float = 0.5  # how far the encoder begins on the way from its published weights to the starter's
    most_epochs: int = 24
    subwords: int = 800_000  # read in all, at most: this bounds the time on a large corpus
    pair_epochs: int = 1  # if the encoder gets far fewer, the pair network makes up the rest on its own
    batch_subwords: int = 256
    encoder_rate: float = 2e-4  # at the top of an encoder 384 wide; wider ones get less
    lowest_rate_share: float = 0.3  # of that rate, at the bottom
    frozen_share: float = 0.34  # of the encoder, from its embeddings up
    head_rate: float = 1e-3
    masked_share: float = 0.1  # of subwords
    swapped_share: float = 0.2  # of names


PRESETS = {
    "fast": Recipe(),
    "best": Recipe(
        "google-bert/bert-base-multilingual-cased", layers=None, kept_share=1, most_epochs=15, pair_epochs=24
    ),
}


def choose_recipe(options: TrainOptions) -> Recipe:
    if options.preset not in PRESETS:
        raise InputError(f"There is no preset {options.preset!r}. Choose {' or '.join(PRESETS)}.")
    known = [field.name for field in fields(Recipe) if field.name != "encoder"]
    for key, value in options.settings.items():
        if key not in known:
            raise InputError(f"The joint model has no setting {key!r}. It has: {', '.join(known)}.")
        kinds = (int, float) if isinstance(getattr(Recipe, key), float) else (int,)
        if not isinstance(value, kinds) or value < 0 or (value == 0 and kinds == (int,)):
            raise InputError(f"The setting {key} is {value!r}. Give a positive number, such as {getattr(Recipe, key)}.")
        if key.endswith("_share") and value > 1:
            raise InputError(f"The setting {key} is {value!r}. Give a share from 0 to 1.")
    recipe = PRESETS[options.preset]
    if options.encoder not in (None, recipe.encoder):
        recipe = replace(recipe, layers=None, kept_share=1)
    return replace(recipe, **options.settings)
