"""What a researcher does with a codebook: have it built, and rename its codes."""

from collections.abc import Sequence
from uuid import UUID

from django.db import transaction

from governance.releases.models import Release
from llms import approvals
from llms.models import StoredEndpoint
from scoring import access
from scoring.codebooks.models import Codebook
from scoring.codebooks.tasks import build_codebook
from scoring.runs import services
from scoring.runs.permission import require_published
from studies import audit
from studies.errors import Refused
from studies.models import Job, User


@transaction.atomic
def start(
    *, release: Release, embedding: str, endpoint: StoredEndpoint | None, by: User | None
) -> Job:
    """Start the job that builds a release's codebook.

    With an endpoint, people's texts are sent there.
    """
    access.SCORE.require(by, release.study)
    require_published(release)
    if endpoint:
        approvals.require(endpoint, release.study, "written answers")
    chosen = {"embedding": embedding, "endpoint_id": endpoint and endpoint.pk}
    job = build_codebook.start(study=release.study, by=by, version=release.version, **chosen)
    sent_to = {"texts_sent_to": endpoint.name} if endpoint else {}
    audit.record("codebook.started", release, study=release.study, by=by, **sent_to)
    return job


@transaction.atomic
def rename(
    *, release: Release, key: UUID, names: Sequence[str], by: User | None, seen: Sequence[str] = ()
) -> None:
    """Give a codebook's codes new names.

    `key` is that of the build whose codes were shown. With `seen`, those must still be the names.
    """
    access.SCORE.require(by, release.study)
    found = Codebook.objects.select_for_update().defer("book", "people")
    if not (codebook := found.filter(release=release, key=key).first()):
        raise Refused("The codebook was built again while you were typing. Check the new codes.")
    if seen and list(seen) != [code["name"] for code in codebook.codes]:
        raise Refused("Someone has renamed the codes since, so their names stand.")
    pairs = list(zip(codebook.codes, names, strict=True))
    if changed := sum(code["name"] != name for code, name in pairs):
        found.filter(pk=codebook.pk).update(codes=[code | {"name": name} for code, name in pairs])
        audit.record("codebook.renamed", codebook, study=release.study, by=by, codes=changed)
        services.rescore_written(release)
