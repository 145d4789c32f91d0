from importlib.util import find_spec

import pytest

from relatum.models.published.parsing import PIPELINES, load_parser


@pytest.fixture(scope="session")
def parsers():
    """Gives the parser of a language."""
    if not all(map(find_spec, ["spacy", *PIPELINES.values()])):
        pytest.skip("spaCy's pipelines are not installed: see docs/published-systems.md")
    return load_parser
