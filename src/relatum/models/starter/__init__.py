"""The model that ships with relatum, for the `newsroom` schema.

Nine tenths of a joint model's size are its encoder's word embeddings, which training never changes.
The package holds only the rest, and joins the two once, in the user's cache.
"""

import shutil
import zlib
from pathlib import Path
from typing import TYPE_CHECKING, Any

from filelock import FileLock

from relatum.errors import ModelError
from relatum.files import cache_folder
from relatum.models.encoder.hub import encoder_folder
from relatum.models.folder import MANIFEST, read_manifest, save_folder
from relatum.progress import log

if TYPE_CHECKING:
    from relatum.models.joint import JointModel

WEIGHTS = Path(__file__).parent / "weights"
EMBEDDINGS = "embeddings.word_embeddings.weight"


def starter_folder() -> Path:
    """The starter as a complete joint model folder. The first call makes it."""
    # The manifest lists the weights' checksums, so each release of the weights gets its own folder.
    folder = cache_folder() / f"starter-{zlib.crc32((WEIGHTS / MANIFEST).read_bytes()):08x}"
    if not _is_whole(folder):
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_suffix(".lock")):
            if not _is_whole(folder):
                _join(folder)
    return folder


def save_weights(model: "JointModel", folder: Path) -> None:
    """Save the part of a trained model that the package holds."""
    from relatum.models.joint.inference import GRAPHS
    from relatum.models.joint.model import graph_file

    def write(new: Path) -> dict[str, Any]:
        for file in (graph_file(name, "int8") for name in GRAPHS):
            (new / file).write_bytes(model.graph(file))
        return model.settings.to_json() | {"precision": "int8"}

    save_folder(folder, model.system, model.schema, write)


def _is_whole(folder: Path) -> bool:
    try:
        read_manifest(folder)
    except ModelError:
        return False
    return True


def _join(folder: Path) -> None:
    from safetensors import safe_open
    from tokenizers import Tokenizer

    from relatum.models.encoder.vocabulary import TOKENIZER, Vocabulary

    shipped = read_manifest(WEIGHTS)
    encoder = encoder_folder(shipped.settings["encoder"])
    log.info("Preparing the starter model in %s. This is needed only once.", folder)
    with safe_open(encoder / "model.safetensors", "numpy") as tensors:
        tokenizer = Tokenizer.from_file(str(encoder / TOKENIZER))
        vocabulary = Vocabulary.from_weights(tokenizer, tensors.get_tensor(EMBEDDINGS))

    def write(new: Path) -> dict[str, Any]:
        vocabulary.save(new)
        for graph in WEIGHTS.glob("*.onnx"):
            shutil.copyfile(graph, new / graph.name)
        return shipped.settings

    # A damaged copy, or what a killed process left of one.
    for remains in folder.parent.glob(f"*{folder.name}*/"):
        shutil.rmtree(remains)
    save_folder(folder, shipped.system, shipped.schema, write)
