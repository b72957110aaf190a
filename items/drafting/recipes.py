"""The kinds of item that a model can draft."""

from items.drafting.kinds import dilemma, knowledge, prompt, story, value

RECIPES = {
    "value": value.RECIPE,
    "knowledge": knowledge.RECIPE,
    "dilemma": dilemma.RECIPE,
    "prompt": prompt.RECIPE,
    "story": story.RECIPE,
}
