"""The tables of `project.sqlite`. A change here needs a migration and a higher `database.FORMAT`."""

from sqlalchemy import JSON, Column, ForeignKey, Integer, LargeBinary, MetaData, Table, Text

metadata = MetaData()


def _document() -> Column[int]:
    return Column("document", Integer, ForeignKey("documents.id", ondelete="CASCADE"), nullable=False, index=True)


# One row. A page that kept answers while its server was away gives them back only to this project.
identity = Table("identity", metadata, Column("id", Text, primary_key=True))

# Every type that the schema ever had, with each name that it bore, the latest last. `shortcut` numbers
# the key that answers with it, and is null once the type has left the schema.
types = Table(
    "types",
    metadata,
    Column("id", Text, primary_key=True),
    Column("section", Text, nullable=False),
    Column("names", JSON, nullable=False),
    Column("shortcut", Integer),
)

# Ids are never given twice, so nothing that outlives a removed document can be taken for another's.
documents = Table(
    "documents",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", Text, nullable=False, unique=True),
    Column("digest", LargeBinary, nullable=False, unique=True),
    Column("added", Text, nullable=False),
    Column("meta", JSON, nullable=False),
    Column("text", Text, nullable=False),
    sqlite_autoincrement=True,
)

# The FTS5 table `sentence_words` indexes these by id, and holds no copy of their text.
sentences = Table(
    "sentences",
    metadata,
    Column("id", Integer, primary_key=True),
    _document(),
    Column("start", Integer, nullable=False),
    Column("end", Integer, nullable=False),
    sqlite_autoincrement=True,
)

# Labels that came with a document, as `records.Labels`.
labels = Table(
    "labels",
    metadata,
    Column("id", Integer, primary_key=True),
    _document(),
    Column("digest", LargeBinary, nullable=False, unique=True),
    Column("content", Text, nullable=False),
    sqlite_autoincrement=True,
)

# The log. A row holds a `records.Reply`, or undoes another row. A trigger refuses every update.
answers = Table(
    "answers",
    metadata,
    Column("id", Integer, primary_key=True),
    _document(),
    Column("token", Text, nullable=False, unique=True),
    Column("annotator", Text, nullable=False),
    Column("at", Text, nullable=False),
    Column("content", Text),
    Column("undoes", Text, unique=True),
    sqlite_autoincrement=True,
)

# Each finished training. Its model is in the folder of that name, with the types of `type_ids`.
trainings = Table(
    "trainings",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("folder", Text, nullable=False),
    Column("at", Text, nullable=False),
    Column("answers", Integer, nullable=False),
    Column("fingerprint", Text, nullable=False),
    Column("type_ids", JSON, nullable=False),
    sqlite_autoincrement=True,
)

# When documents were removed, and nothing about them. It tells other processes to forget them too.
removals = Table(
    "removals",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("at", Text, nullable=False),
    Column("documents", Integer, nullable=False),
)

annotators = Table(
    "annotators",
    metadata,
    Column("name", Text, primary_key=True),
    Column("secret", Text, nullable=False),
)
