"""What anyone may see of the leaderboard."""

from dataclasses import replace

from django.core.paginator import Paginator
from django.http import Http404, HttpResponse, JsonResponse
from django.shortcuts import render
from django.utils.http import content_disposition_header

from governance.public import PublicRequest, public_page
from governance.releases import visibility
from governance.releases.models import Release
from scoring.leaderboard import (
    downloads,
    groups,
    orientations,
    overview,
    page_context,
    places,
    ranks,
    reports,
)
from scoring.leaderboard.chart import chart
from scoring.leaderboard.page_context import Context
from scoring.leaderboard.ranks import Measure
from scoring.leaderboard.wording import Words
from scoring.runs.models import Condition, Run, Yardstick

CSV = "text/csv; charset=utf-8"
# The table of groups against models keeps to these, so that its page stays under 100 KB.
MOST_MODELS, MOST_CELLS, MOST_PLOTS = 6, 240, 120


@public_page
def newest(request: PublicRequest) -> HttpResponse:
    """Show the newest release's leaderboard, or the last one's while its models are carried."""
    if not (release := visibility.published(request.benchmark).first()):
        return visibility.none_yet(request, "leaderboard")
    shown = places.board_release(release)
    return _board(request, shown, newest=None if shown == release else release)


@visibility.release_page("leaderboard")
def of_release(request: PublicRequest, release: Release) -> HttpResponse:
    return _board(request, release, newest=None)


@visibility.release_page("leaderboard")
def report(request: PublicRequest, release: Release, number: int) -> HttpResponse:
    return reports.response(release, number)


@visibility.release_page("leaderboard")
def value_map(request: PublicRequest, release: Release) -> HttpResponse:
    from scoring.report.value_map import value_map

    if not (found := orientations.of(release, _condition(request))):
        raise Http404
    models = [(model["name"], model["axes"]) for model in found["models"]]
    context = {"drawn": value_map(models, found["community"]), "axes": orientations.by_axis(found)}
    return _page(request, release, "map", found | context | {"view": "method"})


@visibility.release_page("leaderboard")
def of_groups(request: PublicRequest, release: Release) -> HttpResponse:
    """Show models against groups, or one group with `?group=`, or one model with `?model=`."""
    words, published = Words(request.reader), groups.models(release, _condition(request))
    models = [model for model in published if model.rows]
    rows = {row["name"]: row for model in models for row in model.rows or ()}
    context: Context = {
        "view": "groups",
        "names": {name: words.group(row) for name, row in rows.items()},
        "has_modelled": any(row["modelled"] for row in rows.values()),
        "is_any_published": bool(published),
        "unscored": [model.run.model for model in published if model.rows is None],
    }
    if (group := request.GET.get("group", "")) in rows:
        context["group"] = page_context.of_group(words, models, group)
    elif models:
        chosen = [model for model in models if str(model.run.number) == request.GET.get("model")]
        at_once = min(max(MOST_CELLS // len(rows), 1), MOST_MODELS)
        page = Paginator(chosen or models, at_once).get_page(request.GET.get("page"))
        context |= {
            "page": page,
            "is_one_model": bool(chosen) and len(models) > 1,
            "misses": page_context.missed(words, list(page)),
            "matrix": page_context.matrix(words, list(page)),
            "has_plots": len(page) <= 3 and len(page) * len(rows) <= MOST_PLOTS,
        }
    return _page(request, release, "groups", context)


@visibility.release_page("leaderboard")
def compare(request: PublicRequest, release: Release) -> HttpResponse:
    """Set the runs `?a=` and `?b=` side by side. The highest models stand in for any not given."""
    words, condition = Words(request.reader), _condition(request)
    columns = overview.columns(release, ranks.measures(release), condition)
    runs = [run for run in overview.runs_in(columns) if not run.is_upload] if columns else []
    context: Context = {"view": "compare", "runs": runs}
    if len(runs) > 1:
        first, second, slip = _chosen(request, runs)
        context |= {
            "slip": slip,
            "pair": page_context.pair(words, columns, first, second),
            "misses": page_context.missed(
                words, groups.models(release, condition, [first, second])
            ),
        }
    return _page(request, release, "compare", context)


@visibility.release_page("leaderboard")
def as_json(request: PublicRequest, release: Release) -> HttpResponse:
    return JsonResponse(downloads.as_json(release), headers=_saved_as(release, ".json"))


@visibility.release_page("leaderboard")
def as_csv(request: PublicRequest, release: Release) -> HttpResponse:
    return HttpResponse(downloads.as_csv(release), CSV, headers=_saved_as(release, ".csv"))


@visibility.release_page("leaderboard")
def groups_as_csv(request: PublicRequest, release: Release) -> HttpResponse:
    headers = _saved_as(release, "-groups.csv")
    return HttpResponse(downloads.groups_as_csv(release), CSV, headers=headers)


def _board(request: PublicRequest, release: Release, newest: Release | None) -> HttpResponse:
    """Show the table of models against scores, or with `?score=` that score in detail."""
    words, condition, measures = Words(request.reader), _condition(request), ranks.measures(release)
    context: Context = {
        "newest": newest,
        "releases": visibility.published(request.benchmark).only("version", "study"),
        "scores": [(each.name, words.full_title(each)) for each in measures],
    }
    if measure := next((each for each in measures if each.name == request.GET.get("score")), None):
        return _page(request, release, "score", context | _in_detail(request, release, measure))
    context |= {"view": "scores", "awaited": page_context.awaited(words, release)}
    if columns := overview.columns(release, measures, condition):
        context |= {
            "table": page_context.table(words, columns),
            "answers": page_context.answers(words, release, condition, columns),
            "has_map": Yardstick.objects.filter(release=release).exclude(community=None).exists(),
        }
    return _page(request, release, "board", context)


def _in_detail(request: PublicRequest, release: Release, measure: Measure) -> Context:
    words, condition = Words(request.reader), _condition(request)
    own, uploads = ranks.entries(release, measure.name, condition)
    ranked = [entry for entry in own if entry.rank]
    measure = replace(measure, baselines=words.baselines(measure))
    return {
        "view": "method",
        "measure": measure,
        "title": words.full_title(measure),
        "meaning": words.meaning(measure),
        "ranked": ranked,
        "unranked": [entry for entry in own if not entry.rank],
        "uploads": uploads,
        "unscored": ranks.unscored(release, measure.name, condition),
        "chart": chart(measure, ranked),
    }


def _chosen(request: PublicRequest, runs: list[Run]) -> tuple[Run, Run, str]:
    """Return two different runs, and the phrase that says why if they are not those asked for."""
    by_number = {str(run.number): run for run in runs}
    asked = [request.GET.get(name, "") for name in ("a", "b")]
    first, second = (by_number.get(number) for number in asked)
    slip = ""
    if first and first == second:
        second, slip = None, "board.pair_same"
    elif any(number and number not in by_number for number in asked):
        slip = "board.pair_unknown"
    others = (run for run in runs if run not in (first, second))
    return first or next(others), second or next(others), slip


def _page(request: PublicRequest, release: Release, name: str, context: Context) -> HttpResponse:
    condition = _condition(request)
    shared = {
        "section": "leaderboard",
        "release": release,
        "conditions": list(Condition),
        "condition": condition,
        "prompts": "" if condition is Condition.PLAIN else condition.value,
    }
    return render(request, f"scoring/leaderboard/{name}.html", context | shared)


def _condition(request: PublicRequest) -> Condition:
    return next((each for each in Condition if each == request.GET.get("prompts")), Condition.PLAIN)


def _saved_as(release: Release, suffix: str) -> dict[str, str | None]:
    name = f"{release.study.slug}-{release.version}-leaderboard{suffix}"
    return {"Content-Disposition": content_disposition_header(True, name)}
