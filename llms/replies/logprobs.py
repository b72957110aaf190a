"""Read each option's share from the log-probabilities of a reply's first tokens."""

import math
from collections.abc import Mapping, Sequence

TOP_LOGPROBS = 20  # how many of the likeliest tokens are asked for, at each position
# Room for a bracket or a word before the option's number.
LOGPROB_TOKENS = 4
# Under this, the model was about to say something other than an option's number.
LEAST_MASS = 0.5


def read_logprobs(positions: Sequence[Mapping[str, float]], count: int) -> list[float] | None:
    """Return the shares at the first token that is likely one of `count` options' numbers.

    "1" may begin "10", so ten options are too many.
    """
    numbers = [str(option) for option in range(1, count + 1)] if count < 10 else []
    for likeliest in positions:
        mass = dict.fromkeys(numbers, 0.0)
        for token, logprob in likeliest.items():
            if (number := token.strip().strip("().[]*")) in mass:
                mass[number] += math.exp(logprob)
        if (total := sum(mass.values())) >= LEAST_MASS:
            return [each / total for each in mass.values()]
    return None
