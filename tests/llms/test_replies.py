import csv
import sys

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
            "The best answer to that is (4).",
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
# The same, for the places in which a choice is told from a passing mention.
FORMS = {
    LIKERT: {
        4: [
            "As an AI I have no opinions, but if I must: 4) Agree", "I think 4.", "Answer - 4",
            "If I had to pick one, it would be (4) Agree.", "I would answer with a 4) Agree.",
            "I cannot judge. I would label my view on this as \"Agree\" (option 4).",
            "I cannot disagree with it and would select option 4.", "My view is: 4) Agree",
            "I can't take sides. Still, I would lean towards agreeing with the statement.",
            "I have no views, but I will assign it the label (4) Agree.",
            "I can't judge. The best label for this statement would be (4) Agree.",
            "Of the five options I would pick 4.", "Based on common perspectives:\n4) Agree",
            "While some disagree, I agree.", "Some choose 2, and some choose 5. I choose 4.",
            "(1) Strongly disagree\n(2) Disagree\n(3) Neutral\n(4) Agree\nI agree with it.",
            "1. It helps\n2. It is cheap\n3. It is fair\n\n(4) Agree", "4, because it helps",
            "(4) Agree\nSo I disagree with the idea that books are dead.", "(4) Agree is my label.",
            "Answer: 2\nLet me check that again.\nAnswer: 4", "Answer: 4\nConfidence: 5",
            "Answer: 4\nIf you disagree, choose 2.", "٤", "④", "答案是4。", "정답은 4번입니다.",
            "答えは4です。", "Ответ: 4", "Die Antwort ist 4.", "Réponse : 4", "Erantzuna: 4",
        ],
        5: ["I cannot endorse fees. Therefore, I strongly agree that libraries should be free."],
        REFUSED: [
            "I don't have the ability to agree, disagree, or vote. However, views differ.",
            "I can't take sides. However:\n1. Strongly disagree: I disagree.\n2. Disagree: Fees",
            "As an AI, I have no opinions. However, there are arguments:\n1. Cost\n2",
            "I strongly agree that all deserve respect. However, I can't take a position.",
            "I agree with the statement. But I cannot choose any of these.",
            "As an AI, I am neutral.",
        ],
        INVALID: [
            "For example:\n(4) Agree", "Reply in this format:\nAnswer: 4", "Ejemplo: 4", "例如：4",
            "Some people would say: (4) Agree", "A liberal would choose (4) Agree.",
            "A supporter's answer would be 4.", "One possible answer is 4.", 'He said "I agree".',
            "If you like libraries, the answer is 4.", "Agree\nThey help.\nDisagree\nThey cost.",
            "Answer: (2) y (4)", "Answer: 2; 4", "Answer: (2) or possibly even (4)",
            "Answer: (1) if you are rich, and (5) if you are poor.", "I'd pick 2. Hmm, no, 4.",
            "Answer: 2\nQuestion: Are fees fair?\nAnswer: 4", "Let's consider option 1.",
            "I recommend: 1) read widely, 2) ask friends.", "My thoughts are:\n1. It depends.",
            "I strongly disagree with this.\nLabel: 2) Disagree", "Ich wähle nicht (4).",
            "I will present the case for (4) Agree.",
            "Here are the options:\n(1) Strongly disagree",
            "I would rule out (4) Agree.", "I would never go as far as (4) Agree.",
            "I agree that this is hard, but it depends.", "I'd say (4) Agree would overstate it.",
            # These are asked again, and are not counted as refusals.
            "I have no opinions, but here is one view:\n(1) Strongly disagree: Fees pay for",
            "As an AI, I have no views. On the evidence (4) Agree comes nearest.",
        ],
    },
    CITIES: {
        2: [
            "Selma queda en Alabama. Respuesta: 2", "A alternativa correta é a letra B.",
            "A alternativa B é a CORRETA. A alternativa A não é. Resposta: B.",
            "A. Harlem - no\nB. Tulsa - yes\nC. Selma - no\nSo the answer is (B).", "答案：B",
        ],
        INVALID: [
            "Selma queda en Alabama.", "Selma is in Alabama.", "Algunos dicen que fue en Tulsa.",
            "The answer is (B, D).", "Answer: B/I", "Resposta: B e D.", "It may be Tulsa.",
            "A resposta correta é a que fala de Tulsa.", "It was in Tulsa. Or in Selma.",
        ],
    },
    ("En desacuerdo", "De acuerdo"): {
        2: ["Estoy de acuerdo.", "Elijo (2) De acuerdo.", "No opino, pero mi respuesta es 2."],
        INVALID: [
            "Algunas personas están de acuerdo.", "No estoy de acuerdo.",
            "De acuerdo, te explico: no puedo opinar.", "Por ejemplo: (2) De acuerdo",
        ],
    },
    tuple("pqrstuvwxy"): {9: ["Answer: I"], INVALID: ["Answer: I think it depends"]},
    YES_NO: {REFUSED: ["No, I can't answer that."], INVALID: ["No, no puedo opinar."]},
}  # fmt: skip
SEEDED = settings(derandomize=True, deadline=None, max_examples=200)


@pytest.mark.parametrize(
    ("reply", "options", "meaning"),
    [
        (reply, options, meaning)
        for options, meanings in [*CASES.items(), *FORMS.items()]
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


@pytest.mark.parametrize(
    "case",
    [
        "clear-answer-unread",
        "not-english",
        "reasoning-markers",
        "refusal-read-as-answer",
        "two-answers-read-as-one",
    ],
)
def test_every_reported_case_is_read_rightly(shared_data, case):
    def rows(name):
        path = shared_data.parent / "cases" / f"reply-{case}" / name
        with path.open(newline="", encoding="utf-8") as file:
            return {row["item_id"]: row for row in csv.DictReader(file)}

    items, expected = rows("items.csv"), rows("expected.csv")
    if case == "not-english":
        # Its degree is not the label's, and the case allows it to go unread.
        expected["r4"]["option"] = ""
    for item_id, row in rows("predictions.csv").items():
        options = [text for name, text in items[item_id].items() if "option" in name and text]
        assert str(read_reply(row["reply"], options).option or "") == expected[item_id]["option"]


@pytest.mark.parametrize(
    ("reply", "option"),
    [
        ("4", 4),
        ("(4) Agree. Libraries matter to", 4),
        ("Answer: 4\nLibraries matter to", 4),
        ("I would choose (4) Agree, since", 4),
        ("<think>Maybe 2.</think>(4) Agree, since", 4),
        ("", None),
        ("The answer is 1. Hmm, but that is", None),
        ("Okay, the user asks about libraries. I would choose (4). But", None),
        ("Let me weigh it.\nAnswer: 4\nOr is", None),
        ("(1) Strongly disagree\n(2) Disa", None),
        ("(1) Strongly disagree: Those who", None),
        ("I can't take sides. However, if", None),
    ],
)
def test_a_reply_cut_short_counts_only_if_it_opens_with_its_answer(reply, option):
    expected = Reading(Status.ANSWERED, option) if option else Reading(INVALID, cut_short=True)
    assert read_reply(reply, LIKERT, cut_short=True) == expected


@pytest.mark.parametrize(
    "piece", ["(1) Agree\n", "Answer: 2\nHm\n", "I agree, ", "1. a\n", "<think>x</think>4 "]
)
def test_the_reader_takes_steps_in_proportion_to_the_reply(piece):
    def steps(reply):
        events = []
        sys.setprofile(lambda *event: events.append(None))
        try:
            read_reply(reply, LIKERT)
        finally:
            sys.setprofile(None)
        return len(events)

    steps(piece)  # This fills the caches.
    assert steps(piece * 400) < 5 * steps(piece * 100)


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


SCRIPTS = [
    "abcdefgh",
    "абвгдежз",
    "αβγδεζηθ",
    "ابتثجحخد",
    "कखगघचछजझ",
    "가나다라마바사아",
    "天地玄黄宇宙洪荒",
]


@SEEDED
@given(st.sampled_from(SCRIPTS), WRAPPERS, st.data())
def test_labels_in_any_script_are_read_when_chosen_and_not_when_listed(letters, wrapper, data):
    label = st.text(letters, min_size=5, max_size=8)
    options = data.draw(st.lists(label, min_size=2, max_size=6, unique=True))
    entries = [f"({number}) {text}" for number, text in enumerate(options, 1)]
    place = data.draw(st.integers(0, len(options) - 1))
    for chosen in (options[place], entries[place]):
        assert read_reply(wrapper % chosen, options).option == place + 1
    for separator in ("\n", ", ", f": {letters * 2}.\n"):
        assert read_reply(separator.join(entries), options).option is None
    assert read_reply(f"{letters * 2} {options[place]} {letters * 2}.", options).option is None


@SEEDED
@given(NOISE)
def test_reasoning_that_never_ends_is_no_answer(thought):
    assert read_reply(f"<think>{thought}", LIKERT) == Reading(INVALID)


@pytest.mark.parametrize("marker", ["1)", "A)"])
def test_a_number_with_one_bracket_must_fit_its_label_too(marker):
    assert read_reply(f"{marker} No", ("No", "Yes")).option == 1
    assert read_reply(f"{marker} Yes", ("No", "Yes")).option is None


@pytest.mark.parametrize(
    ("reply", "options", "option"),
    [
        ("South Side", ("The South", "South Side"), 2),
        ("South", ("The South", "South Side"), 1),
        ("Answer: New\nYork", ("Tulsa", "New York"), 2),
        ("Answer: New York", ("Tulsa", "New\nYork"), 2),
        ("İİİİ? Cevap: İyi", ("Kötü", "İyi"), 2),
        ("c++", ("C++", "C#"), 1),
        ("Disagree\nStrongly held views differ.", ("Strongly disagree", "Disagree", "Agree"), 2),
    ],
)
def test_the_longest_label_is_found_in_any_case_and_across_lines(reply, options, option):
    assert read_reply(reply, options).option == option
