"""Define the base of every error that users may read, and the error for bad input."""


class UserError(Exception):
    """This error's message is written for the user, and says what to do next.

    Pages, jobs, the API and commands show such a message as it is. Any other exception is a fault,
    whose text stays out of sight.
    """


class InputError(UserError):
    """The input cannot be used, and one sentence names the file, row or value at fault."""
