"""The verb `serve`: a model behind HTTP, for other programs and for Label Studio."""

import time
import zlib
from contextlib import suppress
from pathlib import Path

from relatum.api.conversion import Location
from relatum.api.models import load
from relatum.models.base import Model
from relatum.models.folder import MANIFEST
from relatum.progress import log
from relatum.web.extraction.app import create_app
from relatum.web.guard import LOOPBACK, address, listen, server_for

__all__ = ["create_app", "serve"]


def serve(
    model: Model | Location,
    port: int = 8000,
    *,
    host: str = LOOPBACK,
    token: str | None = None,
    precision: str | None = None,
    workers: int | None = None,
) -> None:
    """Answer requests until Ctrl-C. Any host beyond this machine needs a token."""
    with listen(host, port, token) as listener, suppress(KeyboardInterrupt):
        version = _version(model)
        if not isinstance(model, Model):
            model = load(model, precision=precision, workers=workers)
        model.extract("The first text is slow, so this one goes before the users'.")
        url = address(listener)
        log.info(f"Serving at {url} (try it at {url}/docs). Ctrl-C stops it.")
        server_for(create_app(model, token, version)).run([listener])


def _version(model: Model | Location) -> str:
    """Label Studio asks again for its predictions only when this changes. The manifest holds the weights' checksums."""
    if not isinstance(model, Model) and (manifest := Path(model, MANIFEST)).is_file():
        return f"relatum-{zlib.crc32(manifest.read_bytes()):08x}"
    return time.strftime("relatum-%Y%m%d-%H%M%S")
