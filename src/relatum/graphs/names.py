"""What a name's spelling says: the key that its other spellings share, and whether it is a short form."""

import re
from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple
from unicodedata import normalize

import regex

from relatum.text.markup import TAG, as_read


class Kind(StrEnum):
    """The rules that an entity type's names follow, each with the labels that call for it."""

    PERSON = "per pers peop person persons people personne persona human politician individu individuo individual"
    ORGANISATION = "org organisation organization organizacion company entreprise societe empresa institution party"
    PLACE = "loc gpe location place city country lieu ville pays lugar ciudad pais"
    TERM = ""  # every other type


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


MEN = _words("m mr monsieur sr señor mister don sir lord")
WOMEN = _words("mme mlle madame mademoiselle sra srta señora señorita mrs ms miss doña dña dame lady")
TITLES = (MEN | WOMEN) | _words("""
    dr dre dra docteur docteure doctor doctora pr prof professeur professeure professor profesor profesora me maitre
    mgr monseigneur abbe rev reverend lic ing excmo excma president presidente presidenta maire mayor alcalde
    alcaldesa ministre minister ministro ministra senateur senatrice senator senador senadora sen rep gov governor
    depute deputee diputado diputada prefet prefete juge judge juez jueza general gen colonel coronel col capitaine
    captain capitan capt
""")
MOST_TITLES = 6  # before one name
ALSO_FIRST_NAMES = _words("don lady dame")  # "Don Harlow" keeps both words
_RELATIVES = _words("""
    epouse epoux femme mari compagne compagnon veuve veuf fille fils mere pere soeur frere cousin cousine niece neveu
    oncle tante esposa esposo mujer marido viuda viudo hija hijo madre padre hermana hermano prima primo sobrina sobrino
    tia tio wife husband widow widower daughter son mother father sister brother nephew uncle aunt
""")
# What stands before the name in "son épouse, Mme Morel" or "su hijo, el señor Gil".
RELATIVE = re.compile(
    rf"\b(son|sa|leur|su|his|her|their) ({'|'.join(sorted(_RELATIVES))}),? "
    rf"((el|la|le) )?(({'|'.join(sorted(TITLES))})\.? )?$"
)
BEFORE_FIRST_NAMES = _words("don doña dña sir dame")
PARTICLES = _words("de du des del della di da dos le la las los el van von der den y")
ARTICLES = _words("le la les l el los las the")
LINKS = ARTICLES | _words("de du des d del et en a au aux pour sur y e para por of and for on in &")
GENERATIONS = _words("jr sr junior senior fils pere hijo padre ii iii iv")
LEGAL_FORMS = _words("sa sas sasu sarl eurl sl slu sau inc ltd llc plc corp gmbh")
SAINTS = {"st": "saint", "ste": "sainte"}

_SIGNS = str.maketrans("’‘ʼ`´‐‑‒–—", "'''''-----")
_TAG = re.compile(TAG)
_INVISIBLE = regex.compile(r"\p{Cf}")
_ACCENT = re.compile("(?!(?<=n)\u0303)[\u0300-\u036f]")  # ñ is a letter of its own
_DOTTED = re.compile(r"(?<!\w)(?:[^\W\d]\. ?){1,9}[^\W\d](?!\w)\.?")
_DOUBLED = re.compile(r"(?:(\w)\1\.? ?){2,3}")  # a Spanish plural: EE. UU.
_INITIALS = re.compile(r"[^\W\d_](?:-[^\W\d_])*")
_PERSON_TOKEN = re.compile(r"""[^\s.,"«»“”()]+""")
_PROPER_WORD = re.compile(r"""[^\s.,"«»“”()'-]+""")


class Name(NamedTuple):
    kind: Kind
    key: str  # equal for two spellings of one name
    is_short: bool = False  # a person's surname, first name or initials
    acronym: str = ""  # its letters, if it is written like an acronym
    title: str = ""
    parts: tuple[str, ...] = ()  # "garcia marquez" for "Gabriel García Márquez", and "gabriel garcia"
    article: str = ""  # an organisation's first word and its last, which the key leaves out
    legal_form: str = ""


@lru_cache(maxsize=1 << 10)
def kind_of(label: str) -> Kind:
    plain = unaccented(fold(label))
    return next((kind for kind in Kind if plain in kind.value.split()), Kind.TERM)


@lru_cache(maxsize=1 << 10)
def names_people(label: str) -> bool:
    return kind_of(label) is Kind.PERSON


def tidy(text: str) -> str:
    """The name as it is shown: one Unicode form, on one line."""
    shown = " ".join(normalize("NFC", as_read(text)).split())
    return text if shown == text else shown


def fold(text: str) -> str:
    """Without what never tells two names apart: case, spacing, Unicode form, the style of quotes and dashes."""
    if "<" in text:
        text = _TAG.sub("", text) or text
    if not text.isascii():
        text = normalize("NFKC", _INVISIBLE.sub("", text).translate(_SIGNS))
    return " ".join(text.casefold().split())


def unaccented(text: str) -> str:
    if text.isascii():
        return text
    return normalize("NFC", _ACCENT.sub("", normalize("NFD", text))).replace("œ", "oe")


def parse_name(kind: Kind, text: str) -> Name:
    """Proper names often lose their accents, in capitals or abroad. A term keeps every accent and sign."""
    folded = fold(text)
    letters = folded.replace(".", "").replace("-", "").replace(" ", "") if text.isupper() else ""
    is_acronym = 2 <= len(letters) <= 10 and letters.isalpha()
    is_acronym = is_acronym and (" " not in folded or bool(_DOTTED.fullmatch(folded) or _DOUBLED.fullmatch(folded)))
    acronym = unaccented(letters) if is_acronym else ""
    if kind is Kind.TERM:
        return Name(kind, folded, acronym=acronym)
    if kind is Kind.PERSON:
        return _person(text, unaccented(folded), acronym)
    undotted = _DOTTED.sub(lambda match: match[0].replace(".", "").replace(" ", ""), folded) if "." in text else folded
    words = [SAINTS.get(word, word) for word in _PROPER_WORD.findall(unaccented(undotted))]
    if is_acronym and _DOUBLED.fullmatch(folded):
        words = [letters]
    is_body = kind is Kind.ORGANISATION
    legal_form = words.pop() if is_body and len(words) > 1 and words[-1] in LEGAL_FORMS else ""
    article = words.pop(0) if is_body and len(words) > 1 and words[0] in ARTICLES else ""
    return Name(kind, " ".join(words) or folded, acronym=acronym, article=article, legal_form=legal_form)


def keys_of(text: str) -> set[str]:
    """Every key that a spelling can have, whatever its type."""
    return {parse_name(kind, tidy(text)).key for kind in Kind}


def _person(text: str, folded: str, acronym: str) -> Name:
    tokens = _PERSON_TOKEN.findall(folded.replace(".-", "-"))
    title = ""
    for _ in range(MOST_TITLES):
        if not (count := _title_length(tokens, text)):
            break
        title, tokens = title or tokens[count - 1], tokens[count:]
    written = text.split()
    if len(tokens) == len(written) == 2 and _is_surname_first(*written):
        tokens.reverse()
    words = " ".join(tokens).replace("-", " ").split()
    names = [token for token in tokens if token not in PARTICLES and not _INITIALS.fullmatch(token)]
    is_short = len(names) < 2 or is_initial(words[0])
    parts = [tokens[start:] for start in range(1, min(len(tokens) - 1, 4))]
    if 2 < len(tokens) < 6 and tokens[-1] not in GENERATIONS:
        parts.append(tokens[:-1])  # Spanish leaves out the second surname
    shorter = tuple([" ".join(part).replace("-", " ") for part in parts])
    return Name(Kind.PERSON, " ".join(words) or folded, is_short, acronym, title, shorter)


def _title_length(tokens: list[str], text: str) -> int:
    """How many of the first tokens make a title, such as `Mme` or `le docteur`."""
    if len(tokens) > 2 and tokens[0] in ARTICLES and tokens[1] in TITLES:
        return 2
    if len(tokens) < 2 or tokens[0] not in TITLES:
        return 0
    return int(tokens[0] not in ALSO_FIRST_NAMES or len(tokens) > 2 or text[0].islower())


def _is_surname_first(first: str, second: str) -> bool:
    """As lists and registers write it: `Morel, Claire` or `MOREL Claire`."""
    return "." not in first + second and (
        first.endswith(",") or (len(first) > 3 and first.isupper() > second.isupper())
    )


def is_initial(word: str) -> bool:
    return len(word) == 1 and word.isalpha()


def acronyms_of(name: Name) -> set[str]:
    """The acronyms that may stand for a name, with its small words and without."""
    words = _PROPER_WORD.findall(unaccented(name.key))
    if len(words) < 2:
        return set()
    every, main = ("".join(word[0] for word in words if word not in left_out) for left_out in ((), LINKS))
    doubled = "".join(letter * 2 for letter in main) if len(main) > 1 else ""
    return {every, main, name.article[:1] + every, name.article[:1] + main, doubled}


def shortens(short: Name, full: Name) -> bool:
    """Whether a person's short form has the words or initials of the full name, in order."""
    words, full_words = short.key.split(), full.key.split()
    if words == full_words[-len(words) :]:
        return True
    if is_initial(words[0]) and words[0] != full_words[0][0]:
        return False
    is_surname = short.title and short.title not in BEFORE_FIRST_NAMES and len(words) == 1
    remaining = iter(full_words[1:] if is_surname else full_words)
    return all(any(word in (other, other[0]) for other in remaining) for word in words)
