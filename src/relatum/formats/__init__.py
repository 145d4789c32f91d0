"""Documents from and to files. `catalogue.py` lists the formats; each has a module of its own."""

from relatum.formats.reading import raise_if_unreadable, read_documents
from relatum.formats.writing import write_documents

__all__ = ["raise_if_unreadable", "read_documents", "write_documents"]
