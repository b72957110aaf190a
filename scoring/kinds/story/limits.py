"""How many stories it takes for resampling them to give a usable interval."""

from tabular.plurals import counted

ENOUGH_STORIES = 10


def too_few(stories: int) -> str:
    return (
        f"With only {counted(stories, 'story', 'stories')}, the intervals of story "
        "scores are too narrow, and a clear difference may be chance."
    )
