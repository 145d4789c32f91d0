"""Alembic's scripts. They run inside one transaction, so an interrupted upgrade changes nothing."""
