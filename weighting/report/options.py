"""The markup that recurs for every option. In a template it took most of a run's time."""

from collections.abc import Sequence
from html import escape

from markupsafe import Markup

from weighting.report.charts import change, diverging, tones
from weighting.report.results import Option


def scale_chart(options: Sequence[Option]) -> Markup:
    labels, shares, unweighted, *_ = zip(*options, strict=True)
    legend = [
        f'<li><i class="{tone}"></i>{escape(label)} <b>{share:.1%}</b>'
        for tone, label, share in zip(tones(len(options)), labels, shares, strict=True)
    ]
    return Markup(
        f'<svg class="diverging" aria-hidden="true">{diverging(shares, 4, 24)}'
        f'{diverging(unweighted, 32, 8)}<line x1="50%" x2="50%" y2="44"/></svg>'
        f'<ul class="legend">{"".join(legend)}</ul>'
    )


def figure_rows(options: Sequence[Option], n: int) -> Markup:
    rows = [
        f"<tr><th>{escape(label)}<td>{share:.1%}<td>{100 * low:.1f}–{high:.1%}"
        f"<td>{f'{100 * se:.1f}' if n > 1 else 'none'}<td>{unweighted:.1%}"
        f"<td>{change(share - unweighted)}{'' if raked is None else f'<td>{raked:.1%}'}"
        for label, share, unweighted, se, low, high, raked in options
    ]
    return Markup("".join(rows))
