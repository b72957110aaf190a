"""Endpoints as an administrator stores them."""

from llms.models import StoredEndpoint


def endpoint_of(study, **settings):
    endpoint = StoredEndpoint.objects.create(**settings)
    endpoint.studies.add(study)
    return endpoint
