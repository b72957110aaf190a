from dataclasses import replace

from items.review import decisions
from items.translations import progress, services

ESCALA = ("Muy en desacuerdo", "En desacuerdo", "Neutral", "De acuerdo", "Muy de acuerdo")
TEXTO = "El puerto debería abrir los domingos."
HERE = "/studies/harbour/review/translations/"


def translate(item, by, text=TEXTO, options=ESCALA):
    latest = progress.latest(item.revision, "es")
    words, seen = services.Words(text, options), latest.number if latest else 0
    return services.write(revision=item.revision, language="es", words=words, seen=seen, by=by)


def reword(item, **changes):
    wording = replace(item.revision.wording, **changes)
    return decisions.revise(revision=item.revision, wording=wording, by=None)
