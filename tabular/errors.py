"""The base of every error that users may read, and the error for input that cannot be used."""


class UserError(Exception):
    """An error whose message is written for the user, and says what to do next.

    Pages, jobs, the API and commands show such a message as it is. Any other exception is a fault,
    whose text stays out of sight.
    """


class InputError(UserError):
    """Bad input. The message is one sentence that names the file, row or value at fault."""
