"""Which column of a sheet holds each part of a labelled pair, and what its cells may say."""

import re
from collections import Counter

from relatum.document import ASSERTED
from relatum.errors import Invalid
from relatum.formats.checks import shown
from relatum.formats.columns import plain_name
from relatum.formats.source import Source
from relatum.formats.table import Row

_HEAD = "head|subject|source|entity ?1|e1|arg ?1|tete|sujet|entite ?1|cabeza|sujeto|origen|entidad ?1"
_TAIL = "tail|object|target|entity ?2|e2|arg ?2|queue|objet|cible|entite ?2|cola|objeto|destino|entidad ?2"
_TYPE = "type|label|tipo"
ROLES = {
    "head": f"({_HEAD})( text| entity)?",
    "tail": f"({_TAIL})( text| entity)?",
    "relation": f"(({_TYPE}) (de )?)?(relation|relacion|relationship)( ({_TYPE}))?|predicate|predicat|lien|label",
    "head_type": f"({_HEAD}) ({_TYPE})|({_TYPE}) (de |du |del )?(la )?({_HEAD})",
    "tail_type": f"({_TAIL}) ({_TYPE})|({_TYPE}) (de |du |del )?(la |l )?({_TAIL})",
    "status": "(relation )?status( of the relation)?|(statut|estado|estatus)( de la (relation|relacion))?",
    "head_start": "head start",
    "tail_start": "tail start",
    "document": "document",
}
EXPORT_HEADER = ("sentence", *ROLES)
NO_RELATION = (
    *("none", "no", "no relation", "not related", "unrelated", "no rel", "nothing", "n a", "na"),
    *("non", "aucun", "aucune", "aucune relation", "aucun lien", "pas de relation", "pas de lien", "sans relation"),
    *("rien", "neant", "ninguno", "ninguna", "ninguna relacion", "sin relacion", "no hay relacion", "nada"),
)
_STATUS_WORDS = {  # with those that the pages show
    ASSERTED: "stated current present affirme affirmee actuel actuelle afirmado afirmada actual",
    "former": "past ancien ancienne passe passee anterior antiguo antigua pasado pasada",
    "denied": "dementi dementie nie niee desmentido desmentida negado negada",
    "planned": "future prevu prevue previsto prevista",
    "alleged": "presume presumee suppose supposee presunto presunta supuesto supuesta",
}
STATUS_BY_WORD = {word: status for status, words in _STATUS_WORDS.items() for word in (status, *words.split())}
_YES = ("true", "yes", "y", "x", "vrai", "oui", "o", "verdadero", "si", "sí", "s")
_NO = ("false", "no", "n", "faux", "non", "falso")
_YES_OR_NO = dict.fromkeys([1.0, *_YES], True) | dict.fromkeys([0.0, -1.0, *_NO], False)
# Columns of yes and no, which say whether the row's relation holds, or is denied in the sentence.
ANSWERS = {
    "holds": "(is )?(label|gold|class|answer|holds|true|related|correcte?|correct[oa]|valide?|valid[oa]|vrai|etiqueta)",
    "denied": "(is )?(negated|negation|denied|nie|niee|dementi|negacion|negad[oa])",
}


def yes_or_no(cell: str) -> bool | None:
    try:
        return _YES_OR_NO.get(float(cell.replace(",", ".")))
    except ValueError:
        return _YES_OR_NO.get(cell.strip().lower())


def label_columns(rows: list[Row], text: str | None, source: Source) -> dict[str, str]:
    """The column for each role; none at all in a table of plain documents. `text` is the column that the user named."""
    columns = [column for column in rows[0] if column != text]
    roles = _named(columns)
    if not roles or _is_about_documents(rows, roles):
        if lone := [column for column in columns if plain_name(column) in ("relation", "relacion")]:
            source.note(
                f"{source.name}: the column {lone[0]!r} is not read as labels, for lack of head and tail columns"
            )
        return {}
    # Whatever its column is called, a denial must not pass for a fact.
    for column in columns:
        cells = {row[column].strip()[:50] for row in rows} - {""}
        role = next((role for role, name in ANSWERS.items() if re.fullmatch(name, plain_name(column))), None)
        if column == roles["relation"]:
            if cells and None not in map(yes_or_no, cells):
                roles["holds"] = column
        elif column in roles.values():
            continue
        elif role and _holds_answers(rows, column, roles["relation"]):
            roles.setdefault(role, column)
        elif "status" not in roles and _holds_statuses(column, cells):
            roles["status"] = column
            source.note(f"{source.name}: columns read as the relation's status", example=shown(column))
    return roles


def _named(columns: list[str]) -> dict[str, str]:
    roles = {}
    for role, pattern in ROLES.items():
        matching = [column for column in columns if re.fullmatch(pattern, plain_name(column))]
        if matching:
            # `source` and `label` also have other uses, so any other name goes first.
            roles[role] = min(matching, key=lambda column: plain_name(column) in ("source", "label"))
    missing = [role for role in ("head", "tail", "relation") if role not in roles]
    if len(missing) == 1 and len({"head", "tail", "relation"} & set(map(plain_name, columns))) == 2:
        raise Invalid(f"this table of labels has no column {missing[0]!r}. Add it, or rename the one that holds it.")
    return {} if missing else roles


def _is_about_documents(rows: list[Row], roles: dict[str, str]) -> bool:
    """A press review has columns such as `Source`, `Objet` and `Lien` too, but they quote nothing of its text."""

    def quotes_its_text(row: Row) -> bool:
        rest = " ".join(cell for column, cell in row.items() if column not in roles.values()).casefold()
        return all((name := row[roles[end]].strip().casefold()) and name in rest for end in ("head", "tail"))

    if any(row[roles["relation"]].lstrip().startswith(("http:", "https:", "www.")) for row in rows):
        return plain_name(roles["relation"]) == "lien"
    is_vague = plain_name(roles["head"]) == "source" and plain_name(roles["relation"]) in ("lien", "label")
    return is_vague and not any(map(quotes_its_text, rows))


def _holds_answers(rows: list[Row], column: str, relation: str) -> bool:
    """Yes and no, with perhaps a `?` among them, rather than a number for each relation."""
    marked = Counter((row[relation], row[column].strip()) for row in rows if row[relation].strip())
    cells = [cell for _, cell in marked.elements() if cell]
    others = [cell for cell in cells if yes_or_no(cell) is None]
    numbers = [cell for cell in others if re.fullmatch(r"-?\d+([.,]\d+)?", cell)]
    relations, values = ({pair[side] for pair in marked} for side in (0, 1))
    has_one_each = len(marked) == len(relations) == len(values) > 1 and all(map(str.isdigit, values))
    if (has_one_each and (numbers or min(marked.values()) > 2)) or 2 * len(others) >= len(cells):
        return False
    if numbers:
        raise Invalid(
            f"the column {shown(column)} has {shown(numbers[0])} among its yes and no. Write 1 or 0 there, or "
            "rename the column if it does not say whether the relation holds."
        )
    return True


def _holds_statuses(column: str, cells: set[str]) -> bool:
    statuses = {cell: STATUS_BY_WORD.get(plain_name(cell)) for cell in sorted(cells)}
    denials = [cell for cell, status in statuses.items() if status == "denied" and cell != "NIE"]  # a Spanish id card
    if denials and None in statuses.values():
        raise Invalid(
            f"the column {shown(column)} has {shown(denials[0])} among other words, so it is not clear which rows are "
            "denied. Give the statuses a column of their own, named 'status'."
        )
    # "past" or "ancien" alone could be about anything.
    is_named = plain_name(column) in ("etat", "state", "modalite", "modalidad", "modality")
    return bool(denials) or (is_named and bool(cells) and None not in statuses.values())
