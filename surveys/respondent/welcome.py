"""Say who is asking, why, how long it takes and what people get, from the study's own data."""

from dataclasses import dataclass

from coins.wallets import earnings
from studies.models import Study
from surveys.language.voice import Voice, fill
from surveys.sampling.limits import SECONDS_AN_ANSWER

MOST_REWARDS = 3


@dataclass(frozen=True)
class Welcome:
    asker: str
    purpose: str
    time: str
    benefit: str
    coins: str = ""  # blank in a study that pays none
    rewards: str = ""  # blank while none is in stock


def welcome_of(study: Study, voice: Voice) -> Welcome:
    """Return the welcome's words. Built-in ones stand in for any that staff left blank."""
    survey, say = study.survey, voice.say
    minutes = max(round(survey.block_size * SECONDS_AN_ANSWER / 60), 2)
    coins = rewards = ""
    if first := earnings(study, secret=""):
        coins = fill(say["welcome_coins"], coins=first.scheme.per_block, most=first.scheme.cap)
        if names := [voice.of(each.reward.name) for each in first.milestones[:MOST_REWARDS]]:
            rewards = fill(say["welcome_rewards"], rewards=", ".join(names))
    return Welcome(
        asker=voice.of(survey.asker) or fill(say["welcome_asker"], study=voice.of(study.name)),
        purpose=voice.of(survey.purpose) or say["welcome_purpose"],
        time=fill(say["welcome_time"], questions=survey.block_size, minutes=minutes),
        benefit=voice.of(survey.benefit) or ("" if coins else say["welcome_benefit"]),
        coins=coins,
        rewards=rewards,
    )
