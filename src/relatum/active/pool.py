"""The sentences that questions are drawn from, in bounded memory."""

from collections.abc import Sequence
from itertools import islice

from relatum.active.entries import Entry
from relatum.active.questions import Sentence

MOST_PAIRS = 25_000  # about 500 MB of features
LEEWAY = 1.2  # for arrivals between two refits, so that what a search just found is ranked at once
ROTATED = 2  # waiting sentences that get their turn at each refit


class Pool:
    """Lists and tables have hundreds of pairs a sentence. Beyond `MOST_PAIRS`, sentences wait without features."""

    def __init__(self) -> None:
        self.entries: dict[str, Entry] = {}
        self.waiting: dict[str, Sentence] = {}
        self.pairs = 0

    def __len__(self) -> int:
        return len(self.entries) + len(self.waiting)

    def __contains__(self, key: str) -> bool:
        return key in self.entries or key in self.waiting

    @property
    def is_full(self) -> bool:
        return self.pairs >= LEEWAY * MOST_PAIRS

    def put(self, entry: Entry) -> None:
        self.pop(entry.sentence.key)
        self.entries[entry.sentence.key] = entry
        self.pairs += len(entry.ends)

    def pop(self, key: str) -> Sentence | None:
        if entry := self.entries.pop(key, None):
            self.pairs -= len(entry.ends)
            return entry.sentence
        return self.waiting.pop(key, None)

    def make_room(self, least_worth_first: Sequence[str]) -> list[Sentence]:
        """Let sentences wait until the rest fit. Return those whose turn has come."""
        turn = list(islice(self.waiting.values(), ROTATED))
        for key in least_worth_first:
            if self.pairs <= MOST_PAIRS:
                break
            if key in self.entries and len(self.entries[key].ends) and (sentence := self.pop(key)):
                self.waiting[key] = sentence
        return turn
