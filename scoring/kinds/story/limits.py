"""How many stories it takes for resampling them to give a usable interval."""

ENOUGH_STORIES = 10


def too_few(stories: int) -> str:
    return (
        f"With only {stories} {'story' if stories == 1 else 'stories'}, the intervals of story "
        "scores are too narrow, and a clear difference may be chance."
    )
