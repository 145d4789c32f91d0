"""Sentences of French, Spanish or English text, with no need to know which of them it is.

A wrong cut loses relations and a missed one costs little, so doubtful cuts are not made.
"""

import re
from collections.abc import Iterator
from itertools import pairwise, takewhile

from relatum.document import Span
from relatum.text.markup import BLOCK_END, FOOTNOTE, LINE_END, SPACE, TAG

# Words whose full stop does not end a sentence, even before a capital or a number.
_TITLES = """
    MM Mme Mmes Mlle Mlles Me Mgr Dr Dre Drs Pr St Ste Sts Mr Mrs Ms Messrs Prof Rev Hon Gen Gén Gov Sen Rep Reps
    Sens Col Lt Maj Capt Cmdr Sgt Cpl Pvt Adm Atty Supt Pres Mt Ft Sr Sra Sres Sras Srta Dra Dres Dña Da Dª Dn Ud
    Uds Vd Vds Lic Lcdo Lcda Ing Arq Excmo Excma Ilmo Ilma Sto Sta Gral Tte Cnel Mons Profa Avda Av Bd Cía EE Fco
    av bd cf vs ej aprox approx env pág págs pp núm vol chap fig Fig Art réf tél tel
"""
_BEFORE_NUMBERS = """
    no nos art cap ref jan janv feb févr mar apr avr abr jun jul juil aug ago sep sept oct nov dec déc dic ene
"""
TITLES, BEFORE_NUMBERS = frozenset(_TITLES.split()), frozenset(_BEFORE_NUMBERS.split())
# The others could be acronyms that end a sentence: ING, PR, MS.
TITLES_IN_CAPITALS = frozenset(["DR", "DRA", "PROF", "MR", "MRS", "MME", "MLLE", "SR", "SRA", "DÑA", "ST", "STE"])

# After "S.A." or an initial, only a word like these shows that a new sentence has begun.
_OPENERS = """
    The He She It They We This That These There But However In His Her Its Their Il Elle Ils Elles Ce Cet Cette Ces
    Mais Le La Les Un Une Son Sa Ses Selon Dans El Los Las Él Ella Ellos Este Esta Estos Estas Pero Según Su Sus En
"""
OPENERS = frozenset(_OPENERS.split())
COMPANY_ENDINGS = frozenset(["Inc", "Corp", "Co", "Ltd", "Bros", "Jr", "Cie", "UU"])

# A line that ends on one of these goes on in the next line.
_UNFINISHED = """
    a an and at by for from in of on or the to with à au aux avec chez dans de des du en et la le les ou par pour
    sur un une al con del el las los para por una y
"""
UNFINISHED = frozenset(_UNFINISHED.split())

_BREAK = r"(?:\r\n|[\n\r\u2028])"
_GAP = re.compile(
    rf"""(?P<stop>[.!?…](?:[ \u00a0\u202f]?[»”)\]]|["’']){{0,3}})(?:{FOOTNOTE}|</\w{{1,6}}>){{0,5}}(?:\s|{SPACE})+"""
    rf"|(?:[\n\r\f\u2028\u2029]|{BLOCK_END}|{LINE_END})(?:\s|{LINE_END})*"
)
_PARAGRAPH = re.compile(rf"(?>{_BREAK})[^\S\r\n]*{_BREAK}|[\f\u2029]|{BLOCK_END}|{LINE_END}\s*+{LINE_END}")
_LINE_BREAK = re.compile(_BREAK)
_LINE_OR_TAG = re.compile(f"{_BREAK}|{LINE_END}")
_LAST_WORD = re.compile(r"(\w+) ?$")
_NEXT_WORD = re.compile(rf"""(?:[«“"‘'¿¡(\[—–\-•*#>\s]|{TAG}){{0,6}}(\w*)""")
_BULLET = re.compile(r"[-–—•*#]+\s|\d{1,2}[.)]\s")
LONGEST_WRAPPED_LINE = 130


def split_sentences(text: str) -> list[Span]:
    """The sentences in order, without the white space around them. Together they hold all other text."""
    sentences, start = [], 0
    for cut in [*_cuts(text), len(text)]:
        piece = text[start:cut]
        if stripped := piece.strip():
            first = start + len(piece) - len(piece.lstrip())
            sentences.append((first, first + len(stripped)))
        start = cut
    return sentences


def _cuts(text: str) -> Iterator[int]:
    for gap in _GAP.finditer(text):
        following = _NEXT_WORD.match(text, gap.end())
        word = following[1] if following else ""
        opens_block = _PARAGRAPH.search(gap[0]) or (_LINE_OR_TAG.search(gap[0]) and _BULLET.match(text, gap.end()))
        ends_sentence = _stop_ends_sentence if gap["stop"] else _line_ends_sentence
        if opens_block or ends_sentence(text, gap, word):
            yield gap.end()


def _stop_ends_sentence(text: str, gap: re.Match[str], next_word: str) -> bool:
    at_line_end = bool(_LINE_BREAK.search(gap[0]))
    if not at_line_end and (not next_word or next_word.islower()):
        return False
    before = _LAST_WORD.search(text, max(gap.start() - 12, 0), gap.start())
    if gap["stop"] != "." or not before:
        return True
    word = before[1]
    is_title = word in TITLES or (word in TITLES_IN_CAPITALS and next_word[:2].isupper() and len(next_word) > 1)
    if is_title or (word == "M" and next_word not in OPENERS):
        return False
    if next_word[:1].isdigit() and word.lower() in BEFORE_NUMBERS:
        return False
    if word.isdigit() and len(word) <= 2 and text[before.start() - 1 : before.start()] in ("", "\n"):
        return False  # the number of a list item
    if (len(word) == 1 and word.isalpha()) or word in COMPANY_ENDINGS:
        return next_word in OPENERS or (at_line_end and not next_word.islower())
    return True


def _line_ends_sentence(text: str, gap: re.Match[str], next_word: str) -> bool:
    """Tell a headline or a list item from a line that was only wrapped."""
    reach = LONGEST_WRAPPED_LINE + 1
    *earlier, line = _LINE_OR_TAG.split(text[max(gap.start() - 2 * reach, 0) : gap.start()])
    line = line.rstrip()
    if not line or next_word[:1].islower() or line[-1] in ",-'’(«" or line.split()[-1] in UNFINISHED:
        return False
    next_line, *later = _LINE_OR_TAG.split(text[gap.end() : gap.end() + 2 * reach], maxsplit=3)
    # A wrapped line is full: the next word would not have fitted in the width of its neighbours.
    width = max(len(line), len(next_line), len(earlier[-1]) if earlier else 0)
    is_full = 40 <= width <= LONGEST_WRAPPED_LINE and len(line) + len(next_word) + 4 >= width
    shows_wrapping = line.lstrip("> \t")[:1].islower() or _wraps([next_line, *later])
    return not (is_full and (shows_wrapping or (len(line) >= 65 and next_word not in OPENERS)))


def _wraps(lines: list[str]) -> bool:
    """Whether a sentence plainly runs on from one of these lines to the next, before their paragraph ends."""
    paragraph = takewhile(bool, (line.strip("> \t") for line in lines))
    return any(
        following[0].islower() or line.rpartition(" ")[2] in UNFINISHED for line, following in pairwise(paragraph)
    )
