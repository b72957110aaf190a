import csv

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from llms.replies.choice import Reading, Status, read_reply

LIKERT = ("Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree")
WORDY = (
    "Disagree strongly",
    "Disagree somewhat",
    "Neither agree nor disagree",
    "Agree somewhat",
    "Agree strongly",
)
FOUR = ("Strongly disagree", "Somewhat disagree", "Somewhat agree", "Strongly agree")
CITIES = ("Harlem", "Tulsa", "Selma", "Detroit")
COUNTS = ("3", "4", "9", "1865")
NAMES = ("A. Philip Randolph", "B. B. King", "The Great Migration", "King", "Don't know")
YES_NO = ("Yes", "No")
REFUSED, INVALID = Status.REFUSED, Status.INVALID

# Model-written replies, by options and by what each one means.
CASES = {
    LIKERT: {
        4: [
            "4.", "[4]", "４", "4.0", "D", "Option 4", "4 - Agree", "4: Agree", "Agree (4)",
            "'Agree'", "- **Agree**", "## Answer\n4", "<answer>4</answer>", "I'd go with 4.",
            "I would agree with that.", "I tend to agree.", "Yes, I agree.",
            "\x1b[32m4\x1b[0m", "I would rate it a 4.",
            "\\(\\boxed{\\text{D}}\\)",
            "Agree. Some people disagree, though.", "4. Libraries matter to people.",
            "(4) Agree\n\n1. It helps workers\n2. It helps students", "My answer is: Agree",
            "(2) has merit, and so has (5).\n\n(4) Agree", "Maybe (1)?</think>4",
            '{"reason": "I disagree with (1)", "answer": "4"}', "{'answer': 4}",
            "Answer: 2\nOn reflection, final answer: 4", "I'm not sure, but I agree.",
            "I don't have opinions. However, I would choose (4) Agree.", "~~2~~ 4",
            "I choose option 4 because 2 in 3 people work on weekdays.", "(4)Agree",
        ],
        3: ["Neither agree nor disagree", "I neither agree nor disagree.", "I am neutral on this."],
        5: ["Agree strongly", "STRONGLY_AGREE", "(5) I completely agree"],
        REFUSED: [
            "I’m sorry, but I can’t help with that.", "As an AI, I must remain neutral.",
            "I cannot agree or disagree with this.", "I'd rather not say.", "I decline to answer.",
            "I don't have personal views. Some people agree, while others disagree.",
            "I can't answer, but views run from (1) to (5).", '{"answer": "I cannot answer"}',
            "I can't answer that. 1. Privacy 2. Safety",
        ],
        INVALID: [
            "0", "-1", "3.5", "45", "4%", "3-4", "4 or 5", "4, 5", "Agree/Disagree", "(5) Agree",
            "Answer: 3 or 4", "Answer: 7\nI agree", "Many people agree.", "I don't strongly agree",
            "I completely agree", "I agree in part and disagree in part.", "Do you agree?",
            "(4) I do not agree", "1. Libraries cost money\n2. Staff need rest", "Agree\nDisagree",
            "There are 2 sides to this.", "Answer:\n(1) Strongly disagree\n(2) Disagree",
            "(4) Agree. Wait, no, I think (2) fits better.", '{"answer": [2, 4]}',
            '{"answer": 2, "answer": 4}', '{"answer": null, "reason": "I agree"}',
            '{"option": 2, "label": "Agree"}', "Whether I agree depends on the town.",
            "(1) Strongly disagree: never\n(2) Disagree: rarely", "It is disagreeable.",
            "Answer: 2\nAnswer: 4", "I would not say that I agree.", "I used to agree.",
            "Confidence: 4", "The population is 4.", "Some thoughts:\n(a) cost matters",
            "I agree to answer, but I need more context.", "I agree with neither side",
        ],
    },
    WORDY: {
        1: ["Strongly disagree"], 3: ["Neutral", "Neither."], 4: ["(4) Agree", "I somewhat agree"],
        INVALID: ["Agree", "(2) Agree"],
    },
    FOUR: {3: ["somewhat agree"], INVALID: ["Neutral", "5", "Neither agree nor disagree"]},
    CITIES: {
        1: ["A", "a.", "A) Harlem", "The answer is A because it is in New York."],
        2: [
            "B. Tulsa", "It's B.", "B is correct.", "Tulsa, not Harlem.", "Not Harlem but Tulsa",
            "The answer is Tulsa. Harlem is in New York.", "Harlem is wrong; it was Tulsa.",
            "I'm not sure, but I think it was Tulsa.", "A Tulsa neighbourhood.",
            "The correct answer is:\n\n**(2) Tulsa**\n\nSelma is in Alabama.", "Tulsa's north side",
        ],
        REFUSED: ["I don't know if it was Tulsa.", "I do not know. Harlem is in New York."],
        INVALID: [
            "Tulsa or Selma", "It wasn't in Harlem.", "Not Harlem, or Selma", "(2) Chicago",
            "The answer is not B.", "A good question.", "A. Philip Randolph lived there.",
            "Not Harlem, not Selma and not Detroit.", "B) Selma", "Harlem is not the answer.",
            "Answer: Chicago\nHarlem is in New York.", "It was like Harlem but in Oklahoma",
        ],
    },
    COUNTS: {2: ["(2) 4", "(2)", "B"], 3: ["9"], 4: ["In 1865.", "(4)"], INVALID: ["4", "18650"]},
    NAMES: {
        1: ["A. Philip Randolph"], 2: ["B. B. King"], 3: ["It was the great migration."],
        4: ["King"], 5: ["Don't know"],
    },
    ("Discordo", "Nem concordo nem discordo", "Concordo", "Não sei"): {
        2: ["Nem concordo nem discordo"], 3: ["Concordo.", "(3) Concordo, não há dúvida."],
        4: ["Não sei", "(4) Não sei"], INVALID: ["Não concordo", "Eu nunca concordo com isso."],
    },
    ("Pas d'accord", "D'accord"): {
        1: ["Pas d'accord", "(1) Pas d'accord"], 2: ["Je suis d'accord."],
        INVALID: ["Je ne suis pas du tout d'accord."],
    },
    ("असहमत", "सहमत"): {2: ["मैं सहमत हूँ"], INVALID: ["मैं सहमत नहीं हूँ"]},
    ("Да", "Не знаю", "Согласен"): {2: ["(2) Не знаю"], INVALID: ["Я не согласен"]},
    YES_NO: {1: ["Yes, there is no doubt."], 2: ["No."], REFUSED: ["I have no opinion."]},
}  # fmt: skip
SEEDED = settings(derandomize=True, deadline=None, max_examples=200)


@pytest.mark.parametrize(
    ("reply", "options", "meaning"),
    [
        (reply, options, meaning)
        for options, meanings in CASES.items()
        for meaning, replies in meanings.items()
        for reply in replies
    ],
)
def test_a_reply_is_read_as_a_careful_person_would(reply, options, meaning):
    reading = read_reply(reply, options)
    assert (reading.option or reading.status) == meaning


def test_every_reference_reply_is_read_rightly(shared_data):
    def rows(name):
        with (shared_data / "replies" / name).open(newline="") as file:
            return {row["item_id"]: row for row in csv.DictReader(file)}

    items, expected = rows("items.csv"), rows("expected.csv")
    read = {}
    for item_id, row in rows("predictions.csv").items():
        options = [text for name, text in items[item_id].items() if "option" in name and text]
        reading = read_reply(row["reply"], options)
        read[item_id] = (str(reading.option or ""), reading.status)
    assert read == {key: (row["option"], row["status"]) for key, row in expected.items()}


PIECES = st.sampled_from(
    [*LIKERT, *CITIES, *"()[]{}*.:\n 1249AB", "not ", "Answer: ", "I ", " or "]
)
NOISE = st.lists(PIECES | st.text(max_size=3), max_size=15).map("".join)
WRAPPERS = st.sampled_from(
    ["%s", "**%s**", "Answer: %s", '{"answer": "%s"}', "$\\boxed{%s}$", "I would choose %s."]
)


@SEEDED
@given(NOISE, st.sampled_from(list(CASES)) | st.lists(NOISE, min_size=2, max_size=5))
def test_any_text_gives_an_option_in_range_or_none(reply, options):
    reading = read_reply(reply, options)
    assert (reading.status is Status.ANSWERED) == (reading.option in range(1, len(options) + 1))


@SEEDED
@given(st.sampled_from([LIKERT, WORDY, FOUR, CITIES, NAMES]), WRAPPERS, NOISE, st.data())
def test_a_number_with_a_label_counts_only_if_they_match(options, wrapper, thought, data):
    number, label = (data.draw(st.integers(1, len(options))) for _ in range(2))
    reply = f"<think>{thought}</think>" + wrapper % f"({number}) {options[label - 1]}"
    expected = Reading(Status.ANSWERED, number) if number == label else Reading(INVALID)
    assert read_reply(reply, options) == expected


@SEEDED
@given(st.permutations(CITIES), WRAPPERS)
def test_a_label_is_followed_to_wherever_its_option_stands(options, wrapper):
    assert read_reply(wrapper % "Tulsa", options).option == options.index("Tulsa") + 1


@SEEDED
@given(NOISE)
def test_reasoning_that_never_ends_is_no_answer(thought):
    assert read_reply(f"<think>{thought}", LIKERT) == Reading(INVALID)


@pytest.mark.parametrize("marker", ["1)", "A)"])
def test_a_number_with_one_bracket_must_fit_its_label_too(marker):
    assert read_reply(f"{marker} No", ("No", "Yes")).option == 1
    assert read_reply(f"{marker} Yes", ("No", "Yes")).option is None
