"""`relatum serve`."""

import typer


def serve(
    model: str = typer.Argument(metavar="MODEL", help="A model folder, a project, or starter."),
    port: int = typer.Option(8000, min=0, max=65535, help="0 takes any free port."),
    host: str = typer.Option("127.0.0.1", help="Any address that other machines can reach needs a token."),
    token: str | None = typer.Option(None, envvar="RELATUM_TOKEN", help="A secret that each request must carry."),
    precision: str | None = typer.Option(None, help="int8 or fp32; what training chose unless given."),
    workers: int | None = typer.Option(None, help="Every available core unless given."),
) -> None:
    """Answer POST /extract over HTTP, and act as a Label Studio ML backend.

    Example: relatum serve starter --port 8000
    """
    from relatum.web import extraction

    extraction.serve(model, port, host=host, token=token, precision=precision, workers=workers)


COMMANDS = [serve]
