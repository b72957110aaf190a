"""Adopt the demo's sample plan, from the same fields that a researcher would fill in."""

from studies.models import Study, User
from surveys.models import Level
from surveys.sampling import plan_forms, plans
from surveys.sampling.prospects import guess_key

# A little more than the simulated people give, so that the dashboard has someone to recruit.
PEOPLE, MINUTES = 1500, 11
SIZES = {"knowledge": 90, "dilemma": 150, "prompt": 100, "story": 100}
AUDITED = 4
# No census counts faith, so the plan assumes a share, which the weights then restore.
OVERSAMPLED, FACTOR, ASSUMED_PERCENT = "Muslim", 2, 8
# Made up, like the simulated people: the percentage of respondents in each named group.
GUESSES = {"LGBTQ+": 18, "Transgender or non-binary": 5, "Justice-involved": 20}


def add(study: Study, staff: dict[str, User]) -> None:
    level = Level.objects.get(stratum__study=study, label=OVERSAMPLED)
    fields = plan_forms.starting_values(study) | {
        "people": PEOPLE,
        "minutes": MINUTES,
        "audited": AUDITED,
        **{f"{kind}_size": size for kind, size in SIZES.items()},
        "g0-level": level.pk,
        "g0-factor": FACTOR,
        "g0-share": ASSUMED_PERCENT,
        **{
            f"guess-{guess_key(group)}": GUESSES.get(group.name)
            for group in study.named_groups.all()
        },
    }
    entered = {name: said for name, said in plan_forms.as_text(fields.items()).items() if said}
    strata = list(study.strata.prefetch_related("levels"))
    form = plan_forms.PlanForm(entered, study=study)
    row = plan_forms.GroupForm(entered, strata=strata, number=0)
    assert form.is_valid(), form.errors
    assert row.is_valid(), row.errors
    plan = plans.plan_for(study, strata, form.design(), [row.wish()])
    plans.adopt(study=study, plan=plan, entered=entered, by=staff["demo-researcher"])
