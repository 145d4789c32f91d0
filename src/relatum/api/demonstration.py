"""The verb `demo`."""

from dataclasses import replace
from pathlib import Path

from relatum.api.conversion import Location, read
from relatum.api.graphs import graph
from relatum.api.models import STARTER, load
from relatum.graphs.model import Graph

ARTICLES = Path(__file__).parent / "articles"  # invented, and not among the starter's training data
PAGE = "graph.html"


def demo(out: Location = "relatum-demo") -> Graph:
    """Run the starter model on the bundled articles, and write their graph page in the folder `out`."""
    model = load(STARTER)
    articles = (replace(article, id=path.name) for path in sorted(ARTICLES.glob("*.txt")) for article in read(path))
    return graph(model.predict(articles), Path(out, PAGE), schema=model.schema)
