"""Store the model servers that staff may use. An administrator adds each, for named studies."""

import os

from django.db import models

from llms.budget import Prices
from llms.chat import Endpoint
from studies.errors import Refused
from studies.models import Study, User


class StoredEndpoint(models.Model):
    name = models.CharField(max_length=100, unique=True)
    base_url = models.CharField("base URL", max_length=500)
    model = models.CharField(max_length=200)
    api_key_env = models.CharField("key’s environment variable", max_length=100, blank=True)
    concurrency = models.PositiveSmallIntegerField(default=4)
    input_price = models.FloatField(default=0, help_text="US dollars for a million tokens sent.")
    output_price = models.FloatField(default=0, help_text="US dollars for a million tokens back.")
    is_active = models.BooleanField(default=True)
    studies = models.ManyToManyField(Study, related_name="endpoints", blank=True)

    def __str__(self) -> str:
        return self.name

    @property
    def endpoint(self) -> Endpoint:
        return Endpoint(self.base_url, self.model, self.api_key_env or None, self.concurrency)

    @property
    def lacks_key(self) -> bool:
        return bool(self.api_key_env) and not os.environ.get(self.api_key_env, "").strip()

    @property
    def prices(self) -> Prices:
        return Prices(self.input_price, self.output_price)

    def cost(self, prompt_tokens: int, completion_tokens: int) -> float:
        """Return the US dollars that so many tokens cost at this endpoint."""
        return self.prices.cost(prompt_tokens, completion_tokens)


def endpoints_in_use(study: Study) -> models.QuerySet[StoredEndpoint]:
    """Return the endpoints that a study may use now, in the order in which they are offered."""
    return study.endpoints.filter(is_active=True).order_by("name")


def usable_endpoint(study: Study, pk: int | None) -> StoredEndpoint:
    """Return an endpoint as it is now, if the study may use it. Jobs ask again as they run."""
    if endpoint := endpoints_in_use(study).filter(pk=pk or 0).first():
        return endpoint
    raise Refused(
        "That endpoint is retired, or is not for this study. "
        "Choose another, or ask an administrator."
    )


class Approval(models.Model):
    """Records governance's leave to send a study's controlled items to one model and address."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="endpoint_approvals")
    endpoint = models.ForeignKey(StoredEndpoint, models.CASCADE, related_name="approvals")
    base_url = models.CharField(max_length=500)
    model = models.CharField(max_length=200)
    reason = models.TextField()
    approved_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    approved_at = models.DateTimeField(auto_now=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "endpoint"], name="approved_once")]

    def __str__(self) -> str:
        return f"{self.model} at {self.base_url}"
