"""Store each wording's vector, and the pairs of wordings that are alike."""

from django.db import models
from django.db.models import F

from items.models import Item, Revision
from studies.models import Study, User


class Method(models.TextChoices):
    MEANING = "meaning", "by meaning"
    SPELLING = "spelling", "by spelling"


class Vector(models.Model):
    """Store one wording's vector.

    A wording is compared with those whose vectors were stored before its own.
    """

    study = models.ForeignKey(Study, models.CASCADE, related_name="vectors")
    revision = models.OneToOneField(Revision, models.CASCADE, related_name="vector")
    method = models.CharField(max_length=10, choices=Method)
    is_settled = models.BooleanField(
        default=False, help_text="Every earlier wording that is like it has a pair with it."
    )
    numbers = models.BinaryField(help_text="Little-endian 16-bit floats.")

    def __str__(self) -> str:
        return f"{self.revision}, {self.get_method_display()}"


class PairQuerySet(models.QuerySet["Pair"]):
    def undecided(self) -> "PairQuerySet":
        """Return pairs that nobody kept, of present wordings of items that are not rejected."""
        return (
            self.filter(
                kept_by=None,
                earlier__item__current_revision=F("earlier"),
                later__item__current_revision=F("later"),
            )
            .exclude(earlier__item__status=Item.Status.REJECTED)
            .exclude(later__item__status=Item.Status.REJECTED)
        )


class Pair(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="similar_pairs")
    earlier = models.ForeignKey(Revision, models.CASCADE, related_name="+")
    later = models.ForeignKey(Revision, models.CASCADE, related_name="+")
    likeness = models.FloatField(help_text="The cosine of their vectors.")
    # With an index here, SQLite reads every undecided pair to find those of one wording.
    kept_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", db_index=False)

    objects = PairQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["earlier", "later"], name="pair_once")]

    def __str__(self) -> str:
        return f"{self.earlier.item} and {self.later.item}"

    @property
    def sides(self) -> tuple[Revision, Revision]:
        return self.earlier, self.later

    @property
    def percent(self) -> int:
        return round(self.likeness * 100)
