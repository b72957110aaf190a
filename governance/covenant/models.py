"""Store the terms on which a community shares its data."""

import hashlib

from django.db import models
from django.urls import reverse

from studies.models import Study, User, WrittenOnce


class Covenant(WrittenOnce):
    """Store one version of the covenant, with the data use agreement that enforces it."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="covenants")
    version = models.PositiveIntegerField()
    text = models.TextField()
    forbidden_uses = models.JSONField(help_text="Texts, which an applicant renounces one by one.")
    agreement = models.TextField()
    changes = models.TextField(blank=True, help_text="What differs from the version before.")
    published_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    published_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        get_latest_by = "version"
        constraints = [models.UniqueConstraint(fields=["study", "version"], name="covenant_once")]

    def __str__(self) -> str:
        return f"Covenant, version {self.version}"

    def get_absolute_url(self) -> str:
        return reverse("public-covenant-version", args=[self.study.slug, self.version])

    @property
    def digest(self) -> str:
        """Return the SHA-256 of everything that a signature agrees to."""
        return hashlib.sha256(self._terms().encode()).hexdigest()

    @property
    def file_name(self) -> str:
        return f"{self.study.slug}-covenant-{self.version}.txt"

    def as_text(self) -> str:
        """Return this version as a text file, with its digest at the top.

        The digest is that of the fourth line onward, so anyone can check their copy.
        """
        name = " ".join(self.study.name.split())
        return (
            f"{name}: community data covenant, version {self.version}\n"
            f"SHA-256 of the terms below: {self.digest}\n\n{self._terms()}"
        )

    def _terms(self) -> str:
        uses = "\n".join(f"{number}. {use}" for number, use in enumerate(self.forbidden_uses, 1))
        return (
            f"{self.text}\n\nForbidden uses\n\n{uses}\n\nData use agreement\n\n{self.agreement}\n"
        )


class Policy(models.Model):
    """Store how a study decides on access. `Policy.of` gives the usual one where none is stored."""

    study = models.OneToOneField(Study, models.CASCADE, primary_key=True)
    quorum = models.PositiveSmallIntegerField(default=2, help_text="Like votes that decide.")
    grant_days = models.PositiveSmallIntegerField(default=365)
    report_days = models.PositiveSmallIntegerField(default=180, help_text="Between usage reports.")

    def __str__(self) -> str:
        return f"The access policy of {self.study}"

    @classmethod
    def of(cls, study: Study) -> "Policy":
        return cls.objects.filter(study=study).first() or cls(study=study)
