"""What anyone may see of the leaderboard."""

from django.http import FileResponse, Http404, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.utils.http import content_disposition_header, urlencode

from governance.public import PublicRequest, public_page
from governance.releases import visibility
from governance.releases.models import Release
from scoring.kinds.registry import CHOICES_IN_WORDS
from scoring.leaderboard import downloads, groups, orientations, ranks
from scoring.leaderboard.chart import chart
from scoring.report import by_group
from scoring.runs.models import PUBLIC_REPORT, Condition, Run, Yardstick
from studies.pages import STANDALONE

CSV = "text/csv; charset=utf-8"


@public_page
def newest(request: PublicRequest) -> HttpResponse:
    release = visibility.published(request.benchmark).first()
    return _board(request, release) if release else visibility.none_yet(request, "leaderboard")


@visibility.release_page("leaderboard")
def of_release(request: PublicRequest, release: Release) -> HttpResponse:
    return _board(request, release)


@visibility.release_page("leaderboard")
def report(request: PublicRequest, release: Release, number: int) -> FileResponse:
    run = get_object_or_404(release.scoring_runs, number=number, is_published=True)
    return FileResponse((run.folder / PUBLIC_REPORT).open("rb"), headers=STANDALONE)


@visibility.release_page("leaderboard")
def value_map(request: PublicRequest, release: Release) -> HttpResponse:
    from scoring.report.value_map import value_map

    condition = _condition(request)
    if not (found := orientations.of(release, condition)):
        raise Http404
    models = [(model["name"], model["axes"]) for model in found["models"]]
    context = found | {
        "section": "leaderboard",
        "release": release,
        "conditions": list(Condition),
        "condition": condition,
        "drawn": value_map(models, found["community"]),
        "axes": orientations.by_axis(found),
    }
    return render(request, "scoring/leaderboard/map.html", context)


@visibility.release_page("leaderboard")
def of_groups(request: PublicRequest, release: Release) -> HttpResponse:
    """Show each model's groups, or with `?group=` one group's models."""
    condition = _condition(request)
    models = groups.models(release, condition)
    names, chosen = groups.names(models), request.GET.get("group", "")
    context: dict[str, object] = {
        "section": "leaderboard",
        "release": release,
        "conditions": list(Condition),
        "condition": condition,
        "score": by_group.SCORE,
        "names": names,
        "legend": by_group.legend([row for model in models for row in model.rows or ()]),
        "is_any_published": bool(models),
        "unscored": [model.run.model for model in models if model.rows is None],
    }

    def of_report(run: Run) -> str:
        return reverse("public-report", args=[request.benchmark.slug, release.version, run.number])

    def of_group(name: str) -> str:
        return f"?{urlencode({'prompts': condition.value, 'group': name})}"

    if chosen in names:
        context |= {"group": chosen, "gaps": groups.of_group(models, chosen, of_report)}
    else:
        context["entries"] = list(groups.by_model(models, of_group))
    return render(request, "scoring/leaderboard/groups.html", context)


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


def _board(request: PublicRequest, release: Release) -> HttpResponse:
    measures = ranks.measures(release)
    context: dict[str, object] = {
        "section": "leaderboard",
        "release": release,
        "releases": visibility.published(request.benchmark).only("version", "study"),
    }
    if measures:
        measure = next((m for m in measures if m.name == request.GET.get("score")), measures[0])
        condition = _condition(request)
        own, uploads = ranks.entries(release, measure.name, condition)
        ranked = [entry for entry in own if entry.rank]
        context |= {
            "measures": measures,
            "measure": measure,
            "paraphrased_kinds": CHOICES_IN_WORDS,
            "conditions": list(Condition),
            "condition": condition,
            "ranked": ranked,
            "unranked": [entry for entry in own if not entry.rank],
            "uploads": uploads,
            "unscored": ranks.unscored(release, measure.name, condition),
            "chart": chart(measure, ranked),
            "has_groups": any(each.name == by_group.SCORE.name for each in measures),
            "has_map": Yardstick.objects.filter(release=release).exclude(community=None).exists(),
        }
    return render(request, "scoring/leaderboard/board.html", context)


def _condition(request: PublicRequest) -> Condition:
    return next((each for each in Condition if each == request.GET.get("prompts")), Condition.PLAIN)


def _saved_as(release: Release, suffix: str) -> dict[str, str | None]:
    name = f"{release.study.slug}-{release.version}-leaderboard{suffix}"
    return {"Content-Disposition": content_disposition_header(True, name)}
