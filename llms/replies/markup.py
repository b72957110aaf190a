"""Turn a reply into plain prose: no JSON, LaTeX or Markdown."""

import json
import re
import unicodedata

_ANSWER_KEY = re.compile(
    r"(?:final|selected|chosen|correct)?[ _]?(?:answer|option|choice|label|response)"
    r"(?:[ _]?(?:number|letter|label|text))?",
    re.I,
)
_REWRITES = [
    (re.compile(pattern, re.I), replacement)
    for pattern, replacement in [
        (r"\x1b\[[\d;]*m", ""),  # colours, in replies captured from a terminal
        (r"\\(?:text|math)[a-z]*\{([^{}]*)\}", r"\1"),
        (r"\\boxed\{([^{}]*)\}", r"\nFinal answer: \1\n"),
        (r"<answer>", "\nFinal answer: "),
        (r"<\|[a-z_]+\|>|</?[a-z]{2,}>|</?[bips]>|```[a-z]*|\\[\[\]]", "\n"),
        (r"(?<=[a-z])_(?=[a-z])", " "),
        (r"~~[^~\n]*~~|\\[()]|[*_`\"“”{}]|(?<!\w)'|'(?!\w)", ""),
        (r"\$([^$\n]{1,40})\$(?!\d)", r"\1"),
        (r"[。।]", ". "),
        (r"[^\S\n ]+", " "),
        (r"  +", " "),
        (r"(?m)^(?: ?[#>•-]+ | )| $", ""),
        (r"\n\n+", "\n"),
    ]
]


def plain_text(text: str) -> str:
    text = unicodedata.normalize("NFKC", text).replace("’", "'").replace("‘", "'")
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    return text.strip()


def with_json_answers(text: str) -> str:
    """Put a JSON object's answer fields in its place, so that its other fields are not read."""
    start, end = text.find("{"), text.rfind("}") + 1
    try:
        fields = json.loads(text[start:end], object_pairs_hook=list)
    except (ValueError, RecursionError):
        return text
    answers = [
        f"\nAnswer: {json.dumps(value, ensure_ascii=False)}\n"
        for key, value in fields
        if _ANSWER_KEY.fullmatch(key)
    ]
    return text[:start] + "".join(answers) + text[end:] if answers else text
