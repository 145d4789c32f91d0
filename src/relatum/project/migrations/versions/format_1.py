"""The first format."""

from alembic import op
from sqlalchemy import JSON, Column, ForeignKey, Integer, LargeBinary, Text

revision = "1"
down_revision = None


def upgrade() -> None:
    op.create_table("identity", Column("id", Text, primary_key=True))
    op.execute("INSERT INTO identity VALUES (lower(hex(randomblob(8))))")
    op.create_table(
        "types",
        Column("id", Text, primary_key=True),
        Column("section", Text, nullable=False),
        Column("names", JSON, nullable=False),
        Column("shortcut", Integer),
    )
    _numbered(
        "documents",
        Column("name", Text, nullable=False, unique=True),
        Column("digest", LargeBinary, nullable=False, unique=True),
        Column("added", Text, nullable=False),
        Column("meta", JSON, nullable=False),
        Column("text", Text, nullable=False),
    )
    _of_documents("sentences", Column("start", Integer, nullable=False), Column("end", Integer, nullable=False))
    _of_documents(
        "labels", Column("digest", LargeBinary, nullable=False, unique=True), Column("content", Text, nullable=False)
    )
    _of_documents(
        "answers",
        Column("token", Text, nullable=False, unique=True),
        Column("annotator", Text, nullable=False),
        Column("at", Text, nullable=False),
        Column("content", Text),
        Column("undoes", Text, unique=True),
    )
    _numbered(
        "trainings",
        Column("folder", Text, nullable=False),
        Column("at", Text, nullable=False),
        Column("answers", Integer, nullable=False),
        Column("fingerprint", Text, nullable=False),
        Column("type_ids", JSON, nullable=False),
    )
    _numbered("removals", Column("at", Text, nullable=False), Column("documents", Integer, nullable=False))
    op.create_table("annotators", Column("name", Text, primary_key=True), Column("secret", Text, nullable=False))
    op.execute(
        "CREATE VIRTUAL TABLE sentence_words USING fts5(text, content='', tokenize='unicode61 remove_diacritics 2')"
    )
    op.execute(
        "CREATE TRIGGER answers_are_append_only BEFORE UPDATE ON answers "
        "BEGIN SELECT RAISE(ABORT, 'answers are append-only'); END"
    )


def _numbered(name: str, *columns: Column) -> None:
    op.create_table(name, Column("id", Integer, primary_key=True), *columns, sqlite_autoincrement=True)


def _of_documents(name: str, *columns: Column) -> None:
    parent = ForeignKey("documents.id", ondelete="CASCADE")
    _numbered(name, Column("document", Integer, parent, nullable=False, index=True), *columns)
