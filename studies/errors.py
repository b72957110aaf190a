"""The error for an action that the study's rules do not allow."""

from tabular.errors import UserError


class Refused(UserError):
    """A rule said no. The message says what happened and what to do next."""
