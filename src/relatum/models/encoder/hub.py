"""Finding an encoder's files, with no use of the network once they are on this machine."""

from pathlib import Path

from relatum.errors import ModelError
from relatum.progress import log

_TOKENIZER_FILES = ["tokenizer*", "special_tokens_map.json", "vocab.*", "merges.txt", "*.model"]
_WEIGHT_FILES = (["model*.safetensors*"], ["pytorch_model*.bin*"])  # the first kind that exists is fetched


def encoder_folder(name: str) -> Path:
    """The folder of a local encoder or of a Hugging Face one, which is downloaded on first use."""
    if Path(name).is_dir():
        return Path(name)
    try:
        return _snapshot(name, offline=True)
    except (OSError, ValueError):
        log.info("Downloading the encoder %s. This is needed only once.", name)
    try:
        return _snapshot(name, offline=False)
    except Exception as error:  # the hub's client raises its own, its HTTP library's and the system's errors
        reason = str(error).strip().partition("\n")[0]
        raise ModelError(
            f"The encoder {name!r} is not a folder and could not be downloaded ({reason}). Check the name and the "
            "connection, or prepare this machine as docs/install.md describes."
        ) from error


def _snapshot(name: str, offline: bool) -> Path:
    from huggingface_hub import snapshot_download

    for weights in _WEIGHT_FILES:
        patterns = ["config.json", *_TOKENIZER_FILES, *weights]
        folder = Path(snapshot_download(name, allow_patterns=patterns, ignore_patterns="*/*", local_files_only=offline))
        if all(any(any(folder.glob(file)) for file in kind) for kind in (["config.json"], _TOKENIZER_FILES, weights)):
            return folder
    raise FileNotFoundError("its weights or its tokenizer are missing")
