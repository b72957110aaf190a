"""Turn a reply into plain prose: no JSON, LaTeX or Markdown."""

import json
import re
import unicodedata

_ANSWER_KEY = re.compile(
    r"(?:final|selected|chosen|correct)?[ _]?(?:answer|option|choice|label|response)"
    r"(?:[ _]?(?:number|letter|label|text))?",
    re.I,
)
# Each rewrite comes with the characters of which the text must hold one, since looking for those is
# far quicker than a search. Every branch opens with a literal, so that `re` can skip to the next.
_REWRITES = [
    (needed, re.compile(pattern, re.I), replacement)
    for needed, pattern, replacement in [
        ("\x1b", r"\x1b\[[\d;]*m", ""),  # colours, in replies captured from a terminal
        ("\\", r"\\(?:text|math)[a-z]*\{([^{}]*)\}", r"\1"),
        ("\\", r"\\boxed\{([^{}]*)\}", r"\nFinal answer: \1\n"),
        ("<", r"<answer>", "\nFinal answer: "),
        ("<`\\", r"<\|[a-z_]+\|>|</?[a-z]{2,}>|</?[bips]>|```[a-z]*|\\[\[\]]", "\n"),
        ("_", r"_(?<=[a-z]_)(?=[a-z])", " "),
        ("'\"*“”_`{}~\\", r"~~[^~\n]*~~|\\[()]|\*|_|`|\"|“|”|\{|\}|'(?<!\w')|'(?!\w)", ""),
        ("$", r"\$([^$\n]{1,40})\$(?!\d)", r"\1"),
        ("。।", "[。।]", ". "),
    ]
]
_BULLET = re.compile(r"[#>•-]+ ")


def plain_text(text: str) -> str:
    """Return the text without markup, bullets, blank lines or runs of spaces."""
    text = unicodedata.normalize("NFKC", text).replace("’", "'").replace("‘", "'")
    for needed, pattern, replacement in _REWRITES:
        for character in needed:
            if character in text:
                text = pattern.sub(replacement, text)
                break
    return "\n".join(filter(None, map(_plain_line, text.split("\n"))))


def _plain_line(line: str) -> str:
    if "  " in line or not line.isprintable():  # No space is printable but the ordinary one.
        line = re.sub(r"\s+", " ", line)
    line = line.lstrip()
    bullet = _BULLET.match(line)
    return (line[bullet.end() :] if bullet else line).rstrip()


def in_lower_case(text: str) -> str:
    """Return the text as `re.IGNORECASE` compares it. Every character keeps its place."""
    return text.replace("İ", "i").lower().replace("ı", "i").replace("ς", "σ")


def with_json_answers(text: str) -> str:
    """Put a JSON object's answer fields in its place, so that its other fields are not read."""
    start, end = text.find("{"), text.rfind("}") + 1
    if not 0 <= start < end:
        return text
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
