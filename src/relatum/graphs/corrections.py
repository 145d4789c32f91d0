"""The editable file of merges and splits, which overrides the rules for names."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from relatum.edited_toml import read_toml
from relatum.errors import InputError
from relatum.graphs.merging import Identity, naming_of
from relatum.graphs.names import fold, keys_of
from relatum.progress import log
from relatum.schema import label_key

KEYS = {"merge": ("names", "labels", "documents"), "split": ("name", "labels", "documents", "as")}


@dataclass(eq=False)
class Rule:
    place: str  # for messages
    is_merge: bool
    names: list[str]
    shown: str  # the name of the node that results, or empty to let the mentions decide
    labels: list[str]  # empty is every type, each on its own
    documents: frozenset[str]  # empty is all
    matched: set[str] = field(default_factory=set)  # the keys of the mentions that it applied to

    def holds_in(self, document: str) -> bool:
        return not self.documents or document in self.documents


class Corrections:
    """Splits apply first, so a merge may name what a split made."""

    def __init__(self, path: Path | None = None) -> None:
        self.rules = _read_rules(path) if path else []
        self.shown: dict[int, str] = {}  # names that the user chose, by the identity's number
        self.confirmed: set[int] = set()  # merged by hand, so not possible namesakes
        self._by_label: dict[str, dict[str, list[Rule]]] = {}

    def apply(self, document: str, spelling: str, identity: Identity) -> Identity:
        return self._merge(document, self._split(document, spelling, identity))

    def keys(self) -> set[str]:
        """No rule touches a mention unless its own key or its identity's is among these."""
        return {key for rule in self.rules for name in rule.names for key in keys_of(name)}

    def unused(self) -> list[tuple[int, str]]:
        """Each name that matched nothing, with its rule's position. The name to show need not be in the text."""
        return [
            (position, name)
            for position, rule in enumerate(self.rules)
            for name in (rule.names[1:] if rule.matched else rule.names[:1])
            if rule.matched.isdisjoint(keys_of(name))
        ]

    def warn_of(self, unused: list[tuple[int, str]]) -> None:
        for position, name in unused:
            log.warning(
                f"{self.rules[position].place} matches no mention of {name!r}. Check its spelling and documents."
            )

    def _split(self, document: str, spelling: str, identity: Identity) -> Identity:
        own_key = _key(identity.label, spelling)
        for rule in self._rules_for(identity.label, identity.key) + self._rules_for(identity.label, own_key):
            # Without documents, a split sets one spelling apart from the others that share its key.
            if not rule.is_merge and (document in rule.documents or _is_spelling_of(rule, spelling)):
                rule.matched.add(own_key)
                if not rule.shown:
                    scope = " ".join(["split", fold(rule.names[0]), *sorted(rule.documents)])
                    return Identity(identity.label, _key(identity.label, rule.names[0]), scope)
                return self._named(identity.label, rule.shown)
        return identity

    def _merge(self, document: str, identity: Identity) -> Identity:
        """Follow the merges to their end, since one for some documents may lead into one for all."""
        followed: list[Rule] = []
        while not identity.scope.startswith("split"):
            rules = [r for r in self._rules_for(identity.label, identity.key) if r.is_merge and r.holds_in(document)]
            rule = max((r for r in rules if r not in followed), key=lambda r: bool(r.documents), default=None)
            if rule is None:
                break
            followed.append(rule)
            for alike in (r for r in rules if (r.documents, r.shown) == (rule.documents, rule.shown)):
                alike.matched.add(identity.key)
            identity = self._named(rule.labels[0] if rule.labels else identity.label, rule.shown)
            if not rule.documents:
                self.confirmed.add(identity.number())
        return identity

    def _named(self, label: str, name: str) -> Identity:
        identity = Identity(label, _key(label, name))
        self.shown[identity.number()] = name
        return identity

    def _rules_for(self, label: str, key: str) -> list[Rule]:
        if label not in self._by_label:  # keys depend on the type, so they wait for the data
            self._by_label[label] = defaultdict(list)
            for rule in _chained([rule for rule in self.rules if not rule.labels or label in rule.labels], label):
                for name in rule.names:
                    self._by_label[label][_key(label, name)].append(rule)
        return self._by_label[label].get(key, [])


def _key(label: str, name: str) -> str:
    return naming_of(label, name).name.key


def _is_spelling_of(rule: Rule, spelling: str) -> bool:
    return not rule.documents and fold(spelling) == fold(rule.names[0])


def _read_rules(path: Path) -> list[Rule]:
    data, _ = read_toml(path, InputError)
    rules = []
    for action, tables in data.items():
        if action not in KEYS or not isinstance(tables, list) or not all(isinstance(t, dict) for t in tables):
            raise InputError(f"{path}: {action!r} is not a correction. Begin each with [[merge]] or [[split]].")
        rules += [_rule(f"{path}: {action} {number}", action, table) for number, table in enumerate(tables, 1)]
    return rules


def _rule(place: str, action: str, table: dict[str, Any]) -> Rule:
    def texts(key: str) -> list[str]:
        values = table.get(key, [])
        values = values if isinstance(values, list) else [values]
        if not all(isinstance(value, str | int) and str(value).strip() for value in values):
            raise InputError(f"{place}: {key} is {table[key]!r}. Give text in quotes.")
        return [str(value) for value in values]

    if unknown := [key for key in table if key not in KEYS[action]]:
        raise InputError(f"{place}: unknown key {unknown[0]!r}. Use {', '.join(KEYS[action])}.")
    is_merge = action == "merge"
    names = texts("names" if is_merge else "name")
    if not names or (not is_merge and len(names) > 1):
        wanted = 'names = ["Name to show", "Other name"]' if is_merge else 'name = "One name"'
        raise InputError(f"{place} needs {wanted}.")
    shown = names[0] if is_merge else " ".join(texts("as"))
    labels = [label_key(label) for label in texts("labels")]
    return Rule(place, is_merge, names, shown, labels, frozenset(texts("documents")))


def _chained(rules: list[Rule], label: str) -> list[Rule]:
    """The rules for a type. Merges that share a name and their documents all lead to the earliest one's name."""
    if len(rules) < 2:
        return rules
    import networkx as nx

    links, chained = nx.Graph(), list(rules)
    for number, rule in enumerate(rules):
        if rule.is_merge:
            # "M. Renard" and "Mme Renard" have one key, and must not join Paul to Claire.
            keys = (fold(name) if naming_of(label, name).name.is_short else _key(label, name) for name in rule.names)
            links.add_edges_from((number, (key, rule.documents)) for key in keys)
    for group in nx.connected_components(links):
        first, *others = sorted(number for number in group if isinstance(number, int))
        for number in others:
            chained[number] = replace(rules[number], shown=rules[first].shown)  # which shares `matched`
    return chained
