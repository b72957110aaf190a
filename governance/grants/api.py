"""Serve controlled files to the holder of a token."""

from django.http import FileResponse
from django.urls import path

from governance.grants import downloads
from governance.releases.models import CONTROLLED
from studies.api.authentication import ApiRequest
from studies.api.errors import Problem, not_found
from studies.api.operations import operation, route


@operation(None)
def get_release_file(request: ApiRequest, study: str, version: int, name: str) -> FileResponse:
    """A controlled file, for someone whose grant covers the release. Each attempt is logged."""
    release = downloads.issued_release(study, version, name)
    if release is None:
        names = " and ".join(CONTROLLED)
        raise not_found(f"There is no such release or file. The files are {names}.")
    if refusal := downloads.attempt(
        release=release, name=name, token=request.auth, by=request.user
    ):
        raise Problem(downloads.status_of(refusal), refusal.code, refusal.message)
    return downloads.file_of(release, name)


urlpatterns = [
    path(
        "studies/<slug:study>/releases/<int:version>/files/<str:name>",
        route(get=get_release_file),
        name="api-file",
    )
]
