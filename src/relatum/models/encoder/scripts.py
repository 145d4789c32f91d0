"""Leaving out the subwords of writing systems that a model will not read.

They are half of a multilingual vocabulary, and most of the time that a model takes to load. Single
letters stay, so a Greek or Chinese name in a French article is still read, letter by letter.
"""

import json
import unicodedata
from collections.abc import Iterable
from functools import cache

from tokenizers import Tokenizer
from tokenizers.models import Unigram


def keep_scripts(tokenizer: Tokenizer, texts: Iterable[str]) -> tuple[Tokenizer, list[int] | None]:
    """A tokenizer for Latin and the scripts of these texts, and its subwords' old ids; None if it keeps them all."""
    if not isinstance(tokenizer.model, Unigram):  # the other kinds load quickly
        return tokenizer, None
    wanted = {"", "LATIN", *map(_script, set().union(*texts))}
    spec = json.loads(tokenizer.to_str())
    pieces = spec["model"]["vocab"]
    # The rest of the file refers to the opening, closing and unknown subwords by id, so those must not move.
    fixed = max(spec["model"]["unk_id"] or 0, 0, *tokenizer.encode("").ids)
    kept = [
        number
        for number, (piece, _) in enumerate(pieces)
        if number <= fixed or len(piece) == 1 or piece.isascii() or wanted.issuperset(map(_script, piece))
    ]
    spec["model"]["vocab"] = [pieces[number] for number in kept]
    kept += [token["id"] for token in spec["added_tokens"] if token["id"] >= len(pieces)]
    for token in spec["added_tokens"]:
        token["id"] = kept.index(token["id"])
    return Tokenizer.from_str(json.dumps(spec)), kept


@cache
def _script(character: str) -> str:
    return unicodedata.name(character, "").partition(" ")[0] if character.isalpha() else ""
