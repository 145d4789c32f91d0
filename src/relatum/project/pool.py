"""The sentences that questions are chosen from: a bounded part of the project, which rotates."""

from collections import Counter, deque
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from relatum.active.questions import Sentence
from relatum.document import Document, JudgedStretch, shifted
from relatum.project.documents import Passage
from relatum.project.learning import Learning

CAPACITY = 2000
STEP = 20  # sentences taken in at a time, which bounds how long a refit waits for its turn
ANSWERS_A_TURN = 10
DRAWN_A_TURN = 60
SEARCHES_A_TURN, HITS_A_WORD = 12, 10
NEED = 1.5  # the share of the searches that go to the n-th neediest relation falls as n to this power


class Pool:
    """Sentences come in by a random draw, and by a search for each relation's cue words.

    Only the worker thread may change it.
    """

    def __init__(self, learning: Learning, seed: int, capacity: int = CAPACITY) -> None:
        self._learning, self._documents, self._capacity = learning, learning.project.documents, capacity
        self._random = np.random.default_rng(seed)
        self.last_sentence = 0
        self._undrawn = np.empty(0, np.int64)  # sentence ids, shuffled
        self._arriving: deque[tuple[int, bool]] = deque()  # each id, and whether a search found it
        self._inside: dict[str, int] = {}
        self._searched_up_to: dict[str, int] = {}
        self._searches: Counter[str] = Counter()
        self._next_turn = 0

    @property
    def has_more(self) -> bool:
        return bool(len(self._undrawn) or self._arriving)

    @property
    def is_due(self) -> bool:
        """Whether a turn of the rotation has begun, or should."""
        return bool(self._arriving) or self._turn_is_due()

    def tend(self, starved: bool) -> int:
        """Take one step, and say how many sentences came in. `starved` means that the pool gives no question."""
        self._notice_new_documents()
        loop = self._learning.loop
        if starved and self.has_more and len(loop) + STEP > self._capacity:
            self._evict(len(loop), for_good=True)
        if self._turn_is_due():
            self._turn()
        if not self._arriving and len(loop) + STEP <= self._capacity:
            self._draw(STEP)
        batch = dict(islice(self._arriving, STEP))
        passages = self._documents.passages(list(batch))
        if (excess := len(loop) + len(passages) - self._capacity) > 0:
            self._evict(excess, for_good=False)
        sentences = [self.sentence(passage, searched=batch[passage.id]) for passage in passages if self._open(passage)]
        loop.add(sentences)
        self._arriving = deque(islice(self._arriving, STEP, None))  # only now, so that a full disk loses none
        self._inside |= {passage.key: passage.id for passage in passages}
        return len(batch)

    def sentence(self, passage: Passage, searched: bool = True) -> Sentence:
        """The passage for the loop, with the entities that its document came with."""
        document = self._learning.imported.get(passage.document)
        if document is None:
            return Sentence(passage.key, passage.text, searched=searched)
        # The learners are trained on this document, so an audit of it would flatter them.
        sentence = Sentence(passage.key, passage.text, searched=True)
        if not _covers(document, passage, "entity_types", self._learning.types.schema.entity_names):
            return sentence
        start, end = passage.span
        inside = [entity for entity in document.entities or [] if start <= entity.start and entity.end <= end]
        return replace(sentence, entities=tuple(replace(e, spans=shifted(e.spans, -start)) for e in inside))

    def forget_unused_features(self) -> None:
        self._learning.project.cache.keep_only({*self._inside, *self._learning.answered.copy().values()})

    def _open(self, passage: Passage) -> bool:
        """Whether imported labels leave anything to ask about it."""
        document, schema = self._learning.imported.get(passage.document), self._learning.types.schema
        return document is None or not (
            _covers(document, passage, "entity_types", schema.entity_names)
            and _covers(document, passage, "relation_types", schema.relation_names)
        )

    def _notice_new_documents(self) -> None:
        last = self._documents.last_sentence()
        if last > self.last_sentence:
            new = np.arange(self.last_sentence + 1, last + 1)
            self._undrawn = self._random.permutation(np.concatenate([self._undrawn, new]))
            self.last_sentence, self._next_turn = last, 0

    def _draw(self, count: int) -> None:
        drawn, self._undrawn = self._undrawn[:count], self._undrawn[count:]
        self._arriving.extend((sentence, False) for sentence in drawn.tolist())

    def _turn_is_due(self) -> bool:
        is_partial = self.last_sentence > self._capacity and len(self._undrawn) > 0
        return is_partial and not self._arriving and len(self._learning.answered) >= self._next_turn

    def _turn(self) -> None:
        """Bring in some sentences at random and some by cue word, most for new relations with few examples."""
        self._next_turn = len(self._learning.answered) + ANSWERS_A_TURN
        self._draw(DRAWN_A_TURN)
        cues = {name: words for name, words in self._learning.loop.cue_words().items() if words}
        names = sorted(cues, key=lambda name: name in self._learning.starter_relations)
        shares = np.cumsum(np.arange(1.0, len(names) + 1) ** -NEED)
        # Evenly spaced from a random start, so that the neediest are sure of their share and the others get a turn.
        for point in (np.arange(SEARCHES_A_TURN) + self._random.random()) / SEARCHES_A_TURN if names else ():
            name = names[int(np.searchsorted(shares, point * shares[-1]))]
            cue = min(cues[name], key=self._searches.__getitem__)
            self._searches[cue] += 1
            self._arriving.extend((sentence, True) for sentence in self._next_hits(cue))
        self._arriving = deque(self._arriving[n] for n in self._random.permutation(len(self._arriving)))

    def _next_hits(self, cue: str) -> list[int]:
        """Each search goes on from where the last one for this word stopped, starting anywhere in the project."""
        after = self._searched_up_to.setdefault(cue, int(self._random.integers(self.last_sentence)))
        query = f"{cue[: max(5, len(cue) - 2)]}*" if len(cue) >= 5 and cue.isalpha() else f'"{cue}"'
        hits = self._documents.search(query, HITS_A_WORD, after)
        if len(hits) < HITS_A_WORD:
            hits += [hit for hit in self._documents.search(query, HITS_A_WORD - len(hits)) if hit <= after]
        self._searched_up_to[cue] = hits[-1] if hits else after
        return hits

    def _evict(self, count: int, for_good: bool) -> None:
        keys = self._learning.loop.spent(count)
        self._learning.loop.remove(keys)
        gone = [self._inside.pop(key) for key in keys if key in self._inside]
        if not for_good:  # they may still hold questions, which get their turn after all the others
            self._undrawn = np.concatenate([self._undrawn, np.array(gone, np.int64)])


def _covers(document: Document, passage: Passage, attribute: str, names: Sequence[str]) -> bool:
    around = [
        judgement
        for judgement in document.judgements()
        if isinstance(judgement, JudgedStretch)
        and judgement.span[0] <= passage.span[0]
        and passage.span[1] <= judgement.span[1]
    ]
    return bool(around) and set(names) <= {name for judgement in around for name in getattr(judgement, attribute)}
