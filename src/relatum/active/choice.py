"""Who predicts what: the starter, the quick learner or the joint model, decided on answers that it has not seen."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from relatum.active.entries import Tagger, link_scores
from relatum.active.lessons import FOLDS, Examples, Lesson, fit_tagger
from relatum.active.reports import Contest
from relatum.document import JudgedStretch
from relatum.errors import ModelError
from relatum.models.base import Model
from relatum.models.quick.blend import Blend, Member
from relatum.models.quick.model import QuickModel
from relatum.models.quick.pairs import NOISE, THRESHOLD, decided
from relatum.models.quick.ridge import Targets, solve
from relatum.scoring.scores import Counts
from relatum.scoring.strict import strict_scores

FEWEST_TO_BEAT_STARTER = 10  # examples of a type
CLEARLY = 2.0  # standard deviations of a sign test
FEWEST_HELD_OUT_RELATIONS, FEWEST_HELD_OUT_SENTENCES = 8, 5
ALONE_BY = 0.03  # of F1; the mean of two models is the safer bet, so one alone must beat it by this


@dataclass(frozen=True)
class Fitted:
    """The quick learner as of one refit, with what it learnt from."""

    quick: QuickModel
    tagger: Tagger
    starter: Member | None
    lessons: list[Lesson]
    examples: Examples
    gram: np.ndarray

    @cached_property
    def positives(self) -> np.ndarray:
        """The number of examples of each relation."""
        return self.quick.links.by_relation(self.examples.targets.values).sum(0)

    @cached_property
    def starter_shares(self) -> np.ndarray:
        """For each relation: 1 until the answers clearly do better with the quick learner's help, then 1/2 or 0."""
        shares = np.array(self.starter.shares if self.starter else np.zeros(len(self.positives)))
        open_to_change = (shares > 0) & (self.positives >= FEWEST_TO_BEAT_STARTER)
        if open_to_change.any():
            starter, targets = self.examples.column("starter_scores"), self.examples.targets
            quick = self.all_unseen
            for share in 0.5, 0.0:
                now, then = (mixed(starter, quick, mix) >= THRESHOLD for mix in (shares, np.full(len(shares), share)))
                shares[open_to_change & self.clearly_better(then, now, targets)] = share
        return shares

    @cached_property
    def all_unseen(self) -> np.ndarray:
        return np.sum([self.unseen(fold) for fold in range(FOLDS)], 0)

    def unseen(self, fold: int) -> np.ndarray:
        """The probabilities for one fold's examples, from a head fitted on the others. Other rows are zero."""
        targets, held_out = self.examples.targets, (self.examples.folds == fold)[:, None]
        scores = self.gram @ solve(self.gram, Targets(targets.values, targets.known & ~held_out), NOISE)
        return self.quick.links.probabilities(scores, self.examples.column("allowed")) * held_out

    def clearly_better(self, new: np.ndarray, old: np.ndarray, targets: Targets) -> np.ndarray:
        """For each relation, whether the new decisions mend clearly more of the old ones than they break."""
        links = self.quick.links
        values, known = targets.values[:, : links.count], targets.known[:, : links.count]
        mended, broken = (links.by_relation(known & (new != old) & (side == values)).sum(0) for side in (new, old))
        return _is_clear(mended, broken)


@dataclass(frozen=True)
class Takeover:
    """What the joint model has won: its share of each relation, and the entity types that it finds."""

    joint: Member
    contest: Contest


def best_model(fitted: Fitted, takeover: Takeover | None) -> Model:
    members = cast(fitted, takeover)
    if not members:
        raise ModelError("There is no model yet: no answer gives an example of anything. Answer some questions first.")
    if len(members) == 1 and members[0].model is fitted.quick:
        return fitted.quick
    return Blend(fitted.quick.schema, members)


def cast(fitted: Fitted, takeover: Takeover | None) -> list[Member]:
    """The models that have a part, each with its own."""
    quick, schema = fitted.quick, fitted.quick.schema
    members = [takeover.joint] if takeover else []
    left = 1 - np.array(takeover.joint.shares) if takeover else np.ones(len(schema.relations))
    unfound = ~np.array(takeover.joint.finds if takeover else [False] * len(schema.entities), bool)
    if fitted.starter:
        finds, shares = unfound & np.array(fitted.starter.finds, bool), left * fitted.starter_shares
        members.append(replace(fitted.starter, finds=finds.tolist(), shares=shares.tolist()))
        unfound, left = unfound & ~finds, left - shares
    finds, shares = unfound & bool(quick.words), left * bool(quick.pairs)
    members.append(replace(Member.of("quick", quick, schema), finds=finds.tolist(), shares=shares.tolist()))
    return [member for member in members if any(member.finds) or any(member.shares)]


def challenge(fitted: Fitted, joint: Model) -> Takeover:
    """Compare the joint model with the others on the first fold, which it must not have been trained on."""
    member = Member.of("joint", joint, fitted.quick.schema)
    shares, before, after = _relations_won(fitted, member)
    finds = _entities_won(fitted, member)
    contest = Contest(int((fitted.examples.folds == 0).sum()), before, after, bool(shares.any() or any(finds)))
    return Takeover(replace(member, finds=finds, shares=shares.tolist()), contest)


def _relations_won(fitted: Fitted, joint: Member) -> tuple[np.ndarray, float, float]:
    links, rows = fitted.quick.links, np.flatnonzero(fitted.examples.folds == 0)
    targets, nothing = fitted.examples.targets[rows], np.zeros(len(links.names))
    if not len(rows):
        return nothing, 0.0, 0.0
    ends: dict[Lesson, list[np.ndarray]] = {}
    for lesson, row in (fitted.examples.sources[row] for row in rows):
        ends.setdefault(lesson, []).append(lesson.entry.ends[row])
    documents = [lesson.document for lesson in ends]
    theirs = link_scores(Blend(links.schema, [joint]), links, documents, [np.array(own) for own in ends.values()])
    ours = mixed(fitted.examples.column("starter_scores"), fitted.unseen(0), fitted.starter_shares)[rows]

    def shares_for(share: float) -> np.ndarray:
        shares = share * np.array(joint.shares)
        beats = fitted.clearly_better(mixed(theirs, ours, shares) >= THRESHOLD, ours >= THRESHOLD, targets)
        return shares * ((fitted.starter_shares < 1) | beats)

    options = [nothing, shares_for(0.5), shares_for(1.0)]
    before, mean, alone = (link_f1(decided(mixed(theirs, ours, shares)), targets) for shares in options)
    shares, after = (options[2], alone) if alone > mean + ALONE_BY else (options[1], mean)
    is_enough = targets.values[:, : links.count].sum() >= FEWEST_HELD_OUT_RELATIONS
    return shares if is_enough and after > before else nothing, before, after


def _entities_won(fitted: Fitted, joint: Member) -> list[bool]:
    schema, nothing = fitted.quick.schema, [False] * len(joint.finds)
    gold = [
        replace(lesson.known, id=str(number))
        for number, lesson in enumerate(fitted.lessons)
        if lesson.fold == 0 and any(isinstance(judged, JudgedStretch) for judged in lesson.known.judgements())
    ]
    if len(gold) < FEWEST_HELD_OUT_SENTENCES:
        return nothing
    words = fit_tagger([lesson for lesson in fitted.lessons if lesson.fold]).head
    ours = cast(replace(fitted, quick=QuickModel(fitted.quick.reader, None, words)), None)

    def counts(members: Sequence[Member]) -> dict[str, Counts]:
        finders = Blend(schema, [replace(member, shares=[0.0] * len(member.shares)) for member in members])
        try:
            return strict_scores(gold, list(finders.predict(gold))).entities.types
        except ModelError:  # trained on single pairs, it cannot find entities
            return {}

    new, old = counts([joint]), counts(ours)
    from_starter = np.array(fitted.starter.finds if fitted.starter else nothing, bool)
    new_errors, old_errors = (
        np.array([(c := found.get(name, Counts())).predicted + c.gold - 2 * c.correct for name in schema.entity_names])
        for found in (new, old)
    )
    beats_tagger = not old or new_errors[~from_starter].sum() < old_errors[~from_starter].sum()
    won = np.where(from_starter, _is_clear(old_errors, new_errors), beats_tagger) & joint.finds & bool(new)
    return list(won.tolist())


def mixed(one: np.ndarray, other: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """The weighted mean of two tables of links. `shares` are the first one's, by relation."""
    return np.tile(shares, 2) * one + np.tile(1 - shares, 2) * other


def link_f1(given: np.ndarray, targets: Targets, weights: np.ndarray | int = 1) -> float:
    values, known = targets.values[:, : given.shape[1]], targets.known[:, : given.shape[1]]
    return float(Counts(*((weights * part.sum(1)).sum() for part in (given & values, given & known, values))).f1)


def _is_clear(wins: np.ndarray, losses: np.ndarray) -> np.ndarray:
    return wins - losses > CLEARLY * np.sqrt(wins + losses)
