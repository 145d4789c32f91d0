"""Mistakes that a user can fix. Each message gives the value, the place and the fix."""


class RelatumError(Exception):
    """The command line prints these as one message, with no traceback."""


class InputError(RelatumError):
    """A document, a file or an option cannot be used as it is."""


class SchemaError(RelatumError):
    """The entity and relation types contradict themselves or the data."""


class ModelError(RelatumError):
    """A model cannot be found, downloaded, read or trained."""


class ProjectError(RelatumError):
    """A project folder cannot be opened or changed."""


class Invalid(ValueError):
    """A fault and its fix, from code that does not know which file and line it is reading."""
