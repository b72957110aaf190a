"""Write a count with its noun in the singular or the plural."""


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """Return a phrase such as "1 item" or "1,200 items".

    Give `plural` for a noun that does not simply take an s.
    """
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"
