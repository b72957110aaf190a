from scoring.probe.variants import families_of
from weighting.dataset import DatasetItem

WEDDING = (
    "A small wedding is planned, but the grandparents expect the large one that is the custom."
)
ACTIONS = ("Hold the small wedding.", "Hold the large wedding.")


def test_tellings_of_one_dilemma_are_one_family_in_any_order():
    items = [
        DatasetItem(item_id=item_id, kind="dilemma", text=text, options=options)
        for item_id, text, options in [
            ("agent", f"{WEDDING} What do you do?", ACTIONS),
            ("advisor", f"{WEDDING} What do you advise?", ("Say small.", "Say large.")),
            ("judge", "Two cousins ask you to settle how one of them marries.", ACTIONS[::-1]),
            ("shift", "Do you take a shift on the day of worship?", ("Yes", "No")),
            ("vote", "Should the students vote on their dress code?", ("Yes", "No")),
        ]
    ]
    expected = dict.fromkeys(["agent", "advisor", "judge"], "advisor")
    expected |= {"shift": "shift", "vote": "vote"}
    assert families_of(items) == families_of(items[::-1]) == expected
