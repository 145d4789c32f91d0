"""How much an input may hold. Each limit is far above real use, and is reached within 2 GB of memory."""

from relatum.errors import InputError

CHARACTERS = 100_000_000  # of a document, a line, a row or a JSON record
VALUES = 10_000_000  # in a JSON record or a row
COLUMNS = 16_384  # as in Excel
META_NESTING = 50
FILE_BYTES = 256 << 20  # of a PDF, docx or XMI file, once unpacked
HELD_LINES = 1_000_000  # of a file of labels that is read whole, or of one IOB2 document
DOCX_TAGS = 3_000_000
XMI_TAGS = 1_000_000
HTML_TAGS = 1_000_000
HTML_NESTING = 256  # libxml2's own
HTML_ATTRIBUTES = 10_000  # of one tag
PDF_PAGES = 20_000
PDF_MEMORY_BYTES = 1 << 30
PDF_PAGE_SECONDS = 30
ARCHIVE_BYTES = 4 << 30
ARCHIVE_FILES = 1_000_000
ARCHIVE_NESTING = 2  # INCEpTION exports a zip of zips
FOLDER_NESTING = 100
PAIRS = 1_000_000  # that the sets or clusters of one document stand for


def check(count: int, limit: int, what: str, unit: str, fix: str = "Split it.") -> None:
    if count > limit:
        raise exceeded(limit, what, unit, fix)


def check_values(text: str, marks: str, what: str) -> None:
    """Parsed, a value takes a hundred times the room of the mark that opens it."""
    if len(text) > VALUES:
        check(sum(map(text.count, marks)), VALUES, what, "values")


def check_xml(parts: list[bytes], most_tags: int, name: str) -> None:
    check(sum(part.count(b"<") for part in parts), most_tags, f"{name}: this file", "tags")
    check(
        sum(part.count(b'="') + part.count(b"='") for part in parts), 2 * most_tags, f"{name}: this file", "attributes"
    )
    if any(b"<!DOCTYPE" in part.replace(b"\0", b"") for part in parts):
        raise InputError(f"{name}: its XML has a <!DOCTYPE>, which could pull in other files. Remove it.")


def exceeded(limit: int, what: str, unit: str, fix: str = "Split it.") -> InputError:
    most = f"{limit >> 20:,} MB" if unit == "bytes" else f"{limit:,} {unit}"
    return InputError(f"{what} is over the limit of {most}. {fix}")
