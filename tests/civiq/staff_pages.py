"""Visit one address of every route that staff can open, as the list of URLs has them."""

import re
from collections import defaultdict
from functools import cache
from urllib.parse import urlsplit

from django.urls import Resolver404, resolve

from tests.civiq.test_urls import routes

STUDY = "/studies/<slug:study>/"
# These are for respondents, the public, applicants and programs, and have tests of their own.
NOT_FOR_STAFF = re.compile(
    "/(join|benchmarks|api)/|/account/(requests|signatures|grants|sign-up)/|.*/waves/preview/"
)
# These never show a page of their own to someone who is signed in.
ONLY_LEAD_ON = {
    "/",
    "/sign-in/",
    "review/sample/",
    *(
        f"items/<int:item_id>/{action}/"
        for action in ("assign", "move", "recall", "reopen", "retire", "settle")
    ),
    "review/translations/<slug:code>/next/",
    "review/translations/<slug:code>/<int:after>/next/",
}
# These show a page only after a form or a mailed link, so the test of that flow must check it.
FOLLOW_A_FORM = {
    "/set-up/<token>/",
    "/sign-in/code/",
    "/account/address/<token>/",
    "/recover/<token>/",
    "review/previous/<int:step_id>/",
    "items/bulk/<int:batch_id>/",
    "items/assign/",
    "items/export/",
    "items/move/",
    "items/reject/",
    "items/reopen/",
    "desk/<int:venue_id>/wallet/",
    "desk/<int:venue_id>/redeem/",
    "desk/<int:venue_id>/undo/",
    "desk/<int:venue_id>/admit/",
    "survey/draws/allocation/",
    "weighting/import/uploads/<slug:key>/",
    "scoring/compare/",
}
# Runs in the demo's own process. It adds an administrator with every role, and the rows that the
# demo lacks, and prints the password and the addresses that no link leads to.
PREPARE = """
from items.oversight.models import Sample
from llms.models import StoredEndpoint
from studies.models import Job, Role, Study, User

study = Study.objects.get()
user = User.objects.filter(username="visitor").first()
if not user:
    user = User.objects.create_superuser("visitor", password="for-this-test-only")
    for role in Role:
        study.memberships.create(user=user, role=role)
    Sample.objects.get().editors.add(user)
    StoredEndpoint.objects.create(name="Ours", base_url="http://model.invalid/v1", model="m")
job = study.jobs.first()
job.pk, job.status, job.result_url = None, Job.Status.FAILED, ""
job.save()
runs = "&".join(f"run={run.pk}" for run in study.weighting_runs.all())
print("for-this-test-only", job.get_absolute_url(), f"/studies/demo/weighting/compare/?{runs}")
print("/studies/demo/review/translations/es/import/")
release = study.releases.first()
print(f"{release.get_absolute_url()}sample/{max(release.sample)}/")
print(f"{release.get_absolute_url()}sample/{max(release.sample)}/chart.svg")
"""
PARAMETER = re.compile(r"<[\w:]+>")
MOST_TRIED = 20
# Each element whose markup, text aside, is that of an earlier sibling, such as a table's next row.
REPEATS = """() => {
  const repeats = [];
  const shapeOf = (element) => {
    const seen = new Set();
    for (const child of element.children) {
      const shape = shapeOf(child);
      if (seen.has(shape)) repeats.push(child);
      seen.add(shape);
    }
    const own = [element.tagName, element.getAttribute("class"), element.getAttributeNames()];
    return `${own}${!element.textContent.trim()}(${[...seen]})`;
  };
  shapeOf(document.body);
  return repeats;
}"""

# Shows a page without its scripts in the present window. axe then stays loaded and compiled, which
# is most of what it costs.
SWAP = """async ([url, html]) => {
  history.replaceState(null, "", url);
  const root = new DOMParser().parseFromString(html, "text/html").documentElement;
  document.documentElement.replaceWith(root);
  const loading = [...document.querySelectorAll("link[rel=stylesheet]")].filter((l) => !l.sheet);
  await Promise.all(loading.map((l) => new Promise((load, fail) => {
    l.onload = load;
    l.onerror = () => fail(new Error(`${l.href} is missing`));
  })));
}"""


@cache
def route_of(url):
    try:
        return "/" + resolve(urlsplit(url).path).route
    except Resolver404:
        return None


def is_page(response):
    """A stored report is a document of its own, in a sandbox, and is tested where it is made."""
    is_report = "sandbox" in response.headers.get("content-security-policy", "")
    return response.ok and not is_report and b"<html" in response.body()[:200]


def walk(page, site, given, runs_scripts):
    """Open a page of each staff route in turn, and yield the route with "page".

    A route takes its parameters from `given`, or from links on the pages before it. Failing both
    it gets the number 1. One that shows no page is yielded with the status that it gave.
    """
    left = [route for route, _ in routes() if not NOT_FOR_STAFF.match(route)]
    plain = {route: site + route.replace("<slug:study>", "demo") for route in left}
    known = defaultdict(list)
    for url in (*given, *(each for each in plain.values() if "<" not in each)):
        known[route_of(url)].append(url)
    while left:
        left.remove(route := next((each for each in left if known[each]), left[0]))
        for url in [*dict.fromkeys(known[route])][:MOST_TRIED] or [
            PARAMETER.sub("1", plain[route])
        ]:
            response = page.request.get(url, max_redirects=0)
            if response.ok:
                break
        if not is_page(response):
            yield route, response.status
            continue
        if runs_scripts:
            page.goto(url)
        else:
            page.evaluate(SWAP, [url, response.text()])
        for link in page.eval_on_selector_all("a[href]", "all => all.map(a => a.href)"):
            if link.startswith(site):
                known[route_of(link)].append(link)
        # What is folded away must be usable too.
        page.eval_on_selector_all("details", "all => all.forEach(each => each.open = true)")
        yield route, "page"


def faults_of_frame(page, is_tab):
    """A study's page says where it is and that it is the demo, which has something in each tab."""
    is_placed, is_marked, is_empty = page.evaluate("""() => [
        !!document.querySelector(".trail a") || location.pathname.endsWith("/search/"),
        document.querySelector("header").textContent.includes("The sample is simulated"),
        !!document.querySelector(".empty"),
    ]""")
    found = {
        "belongs to no tab": not is_placed,
        "is not marked as the demo": not is_marked,
        "is empty in the demo": is_tab and is_empty,
    }
    return [f"{page.url} {fault}" for fault, holds in found.items() if holds]
