from studies import frame, steps
from surveys import access
from surveys.language import phrases, voice

frame.add_tab("Languages", "survey-languages", section="Design", rule=access.TRANSLATE, order=54)

steps.add(
    "Translate the survey’s buttons and notices",
    "survey-languages",
    rule=access.TRANSLATE,
    order=23,
    done=lambda study: all(
        line.is_translated for line in phrases.lines(study, study.language)[phrases.Part.PAGES]
    ),
    applies=lambda study: not voice.built_in(study.language),
)
