from studies import navigation
from surveys import access
from surveys.language import phrases, voice

navigation.add_tab(
    "Languages", "survey-languages", section="Design", rule=access.TRANSLATE, order=54
)

navigation.add_step(
    "Translate the survey’s buttons and notices",
    "survey-languages",
    rule=access.TRANSLATE,
    order=23,
    done=lambda study: all(
        line.is_translated for line in phrases.lines(study, study.language)[phrases.Part.PAGES]
    ),
    applies=lambda study: not voice.built_in(study.language),
)
