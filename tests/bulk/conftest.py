import pytest
from desk import FIRMS, PEOPLE

from relatum.bulk import pieces


@pytest.fixture
def sentence():
    """Gives a different sentence for each number."""
    return lambda n: f"{PEOPLE[n % len(PEOPLE)]} dirige {FIRMS[n % len(FIRMS)]} depuis {n} jours."


@pytest.fixture
def articles(tmp_path, sentence):
    """A folder of six text files."""
    folder = tmp_path / "articles"
    folder.mkdir()
    for number in range(6):
        (folder / f"{number}.txt").write_text(sentence(number), encoding="utf-8")
    return folder


class Work(list):
    """The texts that the model has finished. Ctrl-C comes when there are `limit` of them."""

    limit = None


@pytest.fixture
def work(monkeypatch):
    done, find = Work(), pieces.find

    def watched(model, todo, keep_entities):
        todo = list(todo)
        for piece, found in zip(todo, find(model, todo, keep_entities), strict=True):
            if len(done) == done.limit:
                done.limit = None
                raise KeyboardInterrupt
            done.append(piece.text)
            yield found

    monkeypatch.setattr(pieces, "find", watched)
    return done
