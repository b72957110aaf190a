"""A prompt that is filled in is the one that its template would give."""

from itertools import product

from scoring.engine.prompts import blank_prompt, prompt


def test_a_filled_prompt_is_the_rendered_one_whatever_the_words_hold():
    text, options = "Is {0} or {{ text }} \x02text\x03 fair?", ["{persona}", "100%", "}{"]
    for template, paraphrases, paraphrase, task, persona in product(
        ("frame", "statement_last"),
        ("value", "knowledge", "choice"),
        range(1, 6),
        ("choice", "stated", "logprobs"),
        ("", "a {text} voter"),
    ):
        values = {"paraphrases": paraphrases, "paraphrase": paraphrase, "task": task}
        values |= {"options_follow": template == "frame", "is_question": paraphrases == "choice"}
        blank = blank_prompt(template, len(options), bool(persona), **values)
        assert blank.format(*options, text=text, persona=persona) == prompt(
            template, text=text, options=options, persona=persona, **values
        )
