"""What stands in a text without being part of what it says. It is left there, so that no offset moves."""

import html
import re

# Text from a content management system keeps its HTML. Any other use of `<` and `&` is text.
_NAMES = (
    "a|b|i|u|p|em|strong|span|mark|abbr|cite|small|time|font|div|br|img|ul|ol|li|h[1-6]|sup|sub|blockquote|figure"
    "|figcaption|table|tbody|tr|td|th"
)
_BLOCK_COMMENT = r"<!-- /?wp:[^<>]{1,500}-->"  # WordPress puts one around each paragraph
_ATTRIBUTE = r""" [\w:-]{1,40}=(?:"[^"<>]{0,2000}"|'[^'<>]{0,2000}')"""
TAG = rf"""(?:</?(?:{_NAMES})(?:{_ATTRIBUTE}){{0,20}} ?/?>|{_BLOCK_COMMENT})"""
BLOCK_END = r"</(?:p|div|li|h[1-6]|blockquote|figcaption|tr)>"
LINE_END = r"<br ?/?>"
CELL_END = r"</t[dh]>"  # it is read as `|`, or two cells would make one name
SPACE = r"&(?:nbsp|thinsp|#160|#8239|#x[aA]0);"
_ACCENTED = "[A-Za-z](?:acute|grave|circ|uml|tilde|cedil)|oelig|OElig"
LETTER = rf"&(?:{_ACCENTED}|#(?:19[2-9]|2[0-4]\d|25[0-5]|33[89])|#x[C-Fc-f][0-9A-Fa-f]);"
SIGN = r"&(?:amp|quot|apos|[lr][sd]quo|[lr]aquo|[nm]dash|hellip|iexcl|iquest|euro|deg|#\d{2,5}|#x[0-9A-Fa-f]{2,4});"

RAISED_DIGITS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
FOOTNOTE = rf"[{RAISED_DIGITS}]{{1,3}}|\[\d{{1,3}}\]"

_RAISED = str.maketrans("0123456789", RAISED_DIGITS)
_REFERENCE = re.compile("|".join([SPACE, LETTER, SIGN]))
_QUOTED_LINE = re.compile(r"\n(?:> ?)+")


def as_read(words: str) -> str:
    """A word or a name with its character references decoded, and without the `>` of a quoted e-mail."""
    if words in ("</td>", "</th>"):
        return "|"
    if "&" in words or "\n>" in words:
        return _REFERENCE.sub(lambda match: html.unescape(match[0]), _QUOTED_LINE.sub(" ", words))
    return words


def raised(superscript: str) -> str:
    """A footnote's number in digits that cannot be taken for the end of a name. `er` and the like stay."""
    return superscript.translate(_RAISED) if re.fullmatch(r"[\d, ]+", superscript) else superscript
