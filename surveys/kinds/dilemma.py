"""The two actions are shuffled, so that neither pole has the first slot."""

from surveys.kinds.base import Asking

ASKING = Asking("dilemma", "ask_own", shuffles_options=True, asks_comprehension=True)
