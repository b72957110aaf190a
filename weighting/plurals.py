"""Counts, shares and items as they read in a sentence."""

from collections.abc import Mapping


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def percent(share: float) -> str:
    """With enough digits to tell apart two targets that contradict each other."""
    return f"{share * 100:.4f}".rstrip("0").rstrip(".") + "%"


def heading(text: str, details: Mapping[str, str]) -> str:
    """An item's wording, which for a story's question also says what was asked of it."""
    if not (story := details.get("story")):
        return text
    character = details.get("character")
    return f"{story}, {f'the view of {character}' if character else 'implied or not'}: {text}"
