"""A study, its staff, what they did, its background jobs and its mail."""

from collections.abc import Callable
from datetime import date, datetime, time
from typing import Any, NoReturn
from zoneinfo import ZoneInfo

from django.contrib.auth.models import AbstractUser
from django.db import models
from django.urls import reverse
from django.utils import timezone

from studies.errors import Refused


class User(AbstractUser):
    """A member of staff, or an outsider who asks for data. Respondents have no account."""

    unconfirmed_email = models.EmailField(
        blank=True, default="", help_text="Given at an invitation or since, and not yet proven."
    )
    link_salt = models.CharField(
        max_length=32, blank=True, default="", help_text="A new one voids its password links."
    )

    is_verified: Callable[[], bool]  # by a second factor; django-otp sets it on a request’s user


class Study(models.Model):
    slug = models.SlugField("short name", unique=True)
    name = models.CharField(max_length=200)
    community = models.CharField(max_length=200, help_text="Such as: Black adults in the US.")
    persona = models.CharField(
        max_length=200, help_text="One member, as a model is asked to be: a Black American adult."
    )
    language = models.CharField(max_length=12, default="en")
    other_languages = models.JSONField(default=list, help_text="Codes of its translations.")
    time_zone = models.CharField(max_length=64, default="UTC", help_text="Its days end there.")
    is_demo = models.BooleanField(default=False, help_text="Only a demo takes simulated answers.")
    needs_second_factor = models.BooleanField(default=False, help_text="Of all its staff.")
    closed_on = models.DateField(null=True)
    keep_until = models.DateField(null=True, help_text="The last day of its respondents' rows.")
    is_forgotten = models.BooleanField(default=False, help_text="Those rows are deleted.")

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("home", args=[self.slug])

    @property
    def languages(self) -> list[str]:
        return [self.language, *self.other_languages]

    def today(self) -> date:
        """Return the date in the study's time zone, by which all its days begin and end."""
        return timezone.localdate(timezone=ZoneInfo(self.time_zone))

    @property
    def deadline(self) -> datetime:
        """The moment at which a closed study's last day ends."""
        assert self.keep_until is not None
        return datetime.combine(self.keep_until, time.max, ZoneInfo(self.time_zone))

    @property
    def is_forgetting(self) -> bool:
        has_passed = self.keep_until is not None and self.keep_until < self.today()
        return has_passed or self.is_forgotten

    @classmethod
    def lock(cls, pk: int) -> "Study":
        """Return the study afresh, and hold its lock until the transaction ends."""
        return cls.objects.select_for_update().get(pk=pk)

    @classmethod
    def named(cls, slug: str) -> "Study":
        if study := cls.objects.filter(slug=slug).first():
            return study
        known = ", ".join(cls.objects.order_by("slug").values_list("slug", flat=True))
        advice = f"choose from {known}" if known else "`civiq demo` builds one to try"
        raise Refused(f"There is no study called {slug!r}; {advice}.")


class Countdown(models.Model):
    """How far workers have counted the time since a study closed, without asking the calendar."""

    study = models.OneToOneField(Study, models.CASCADE, primary_key=True)
    counted_to = models.DateTimeField(help_text="It is at least this late.")
    reminded_at = models.DateTimeField(null=True, help_text="The count when leads were last told.")

    def __str__(self) -> str:
        return f"Countdown of {self.study_id}"

    @classmethod
    def has_run_out(cls, study: Study) -> bool:
        return cls.objects.filter(study=study, counted_to__gte=study.deadline).exists()


class Role(models.TextChoices):
    LEAD = "lead", "Lead"
    EDITOR = "editor", "Editor"
    EXPERT = "expert", "Subject expert"
    FIELD = "field", "Field staff"
    RESEARCHER = "researcher", "Researcher"
    GOVERNANCE = "governance", "Governance"


class Membership(models.Model):
    """One role of one person in one study."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(User, models.PROTECT, related_name="memberships")
    role = models.CharField(max_length=20, choices=Role)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "user", "role"], name="role_once")]

    def __str__(self) -> str:
        return f"{self.user}: {self.get_role_display()}"


class Invitation(models.Model):
    """Roles that are offered to an existing account. They count for nothing until it accepts."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="staff_invitations")
    user = models.ForeignKey(User, models.PROTECT, related_name="invitations")
    roles = models.JSONField()
    invited_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "user"], name="invited_once")]

    def __str__(self) -> str:
        return f"Invitation of {self.user}"

    @property
    def offered(self) -> list[Role]:
        return [role for role in Role if role in self.roles]


class FormerRole(models.Model):
    """A role that was taken away. Those that were taken together have the same `ended_at`."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="former_roles")
    user = models.ForeignKey(User, models.PROTECT, related_name="former_roles")
    role = models.CharField(max_length=20, choices=Role)
    ended_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"{self.user}: formerly {self.get_role_display()}"


class Token(models.Model):
    """A token that stands for its owner in the API. Only a hash of the secret is kept."""

    owner = models.ForeignKey(User, models.PROTECT, related_name="api_tokens")
    name = models.CharField(max_length=60)
    digest = models.CharField(max_length=64, unique=True)
    has_second_factor = models.BooleanField(default=False, help_text="Its maker had given one.")
    created_at = models.DateTimeField(auto_now_add=True)
    used_at = models.DateTimeField(null=True, help_text="Its first use on the latest day of use.")
    revoked_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return self.name


class Receipt(models.Model):
    """What a request to the API made, so that sending it again makes nothing more."""

    key = models.UUIDField(primary_key=True, help_text="A hash of account, address and nonce.")
    digest = models.CharField(max_length=64, help_text="Of the request's body.")
    made = models.BigIntegerField(null=True, help_text="The id of the row that it made.")

    def __str__(self) -> str:
        return str(self.key)


class Event(models.Model):
    """A gathering at which people answer, and later collect their rewards."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="events")
    name = models.CharField(max_length=100)
    place = models.CharField(max_length=200, blank=True)
    held_on = models.DateField("date")

    class Meta:
        ordering = ["held_on", "pk"]
        constraints = [models.UniqueConstraint(fields=["study", "name"], name="event_once")]

    def __str__(self) -> str:
        return self.name


class WrittenOnce(models.Model):
    """A row that others rely on staying as it was first saved."""

    class Meta:
        abstract = True

    def save(self, *args: Any, **kwargs: Any) -> None:
        if not self._state.adding:
            self._refuse()
        super().save(*args, **kwargs)

    def delete(self, *args: Any, **kwargs: Any) -> NoReturn:
        self._refuse()

    def _refuse(self) -> NoReturn:
        raise TypeError(f"A saved {self._meta.verbose_name} never changes.")


class AuditTrail(models.QuerySet["AuditEntry"]):
    def update(self, **values: Any) -> NoReturn:
        raise TypeError("The audit trail never changes.")

    def delete(self) -> NoReturn:
        raise TypeError("The audit trail never changes.")


class AuditEntry(WrittenOnce):
    """Something that staff or an applicant did. Nothing that a respondent does is recorded."""

    NO_ACTOR = "Command line"

    study = models.ForeignKey(Study, models.PROTECT, related_name="audit_trail")
    at = models.DateTimeField(auto_now_add=True)
    actor = models.ForeignKey(
        User, models.PROTECT, null=True, related_name="+", help_text="Empty for a command."
    )
    who = models.CharField(max_length=254, blank=True, help_text="The actor's name at the time.")
    action = models.CharField(max_length=60)
    subject = models.TextField()
    detail = models.JSONField(default=dict)

    objects = AuditTrail.as_manager()

    def __str__(self) -> str:
        return f"{self.action}: {self.subject}"

    @property
    def description(self) -> str:
        return self.action.replace(".", " ").replace("_", " ").capitalize()

    @property
    def details(self) -> str:
        return "; ".join(f"{name.replace('_', ' ')}: {said}" for name, said in self.detail.items())


class Job(models.Model):
    """Work that takes too long for a request. A worker holds it by a lease that it renews."""

    class Status(models.TextChoices):
        QUEUED = "queued", "Waiting"
        RUNNING = "running", "Running"
        STOPPING = "stopping", "Stopping"
        DONE = "done", "Done"
        FAILED = "failed", "Failed"
        CANCELLED = "cancelled", "Cancelled"
        OUT_OF_BUDGET = "spent", "Out of budget"

    ACTIVE = (Status.QUEUED, Status.RUNNING, Status.STOPPING)
    UNFINISHED = (Status.FAILED, Status.CANCELLED, Status.OUT_OF_BUDGET)

    study = models.ForeignKey(Study, models.CASCADE, related_name="jobs")
    kind = models.CharField(max_length=60)
    arguments = models.JSONField(default=dict)
    started_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    status = models.CharField(max_length=12, choices=Status, default=Status.QUEUED, db_index=True)
    queued_at = models.DateTimeField(default=timezone.now, help_text="Its place in the queue.")
    is_command = models.BooleanField(default=False, help_text="A command runs it, and no worker.")
    attempts = models.PositiveIntegerField(default=0, help_text="How often it was taken up.")
    crashes = models.PositiveIntegerField(default=0, help_text="How often its worker died.")
    lease_until = models.DateTimeField(null=True)
    done = models.PositiveIntegerField(default=0)
    total = models.PositiveIntegerField(default=0)
    message = models.TextField(blank=True, help_text="The present step, or why the job stopped.")
    result_url = models.TextField(blank=True)

    def __str__(self) -> str:
        return f"{self.kind} {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("job", args=[self.study.slug, self.pk])

    @property
    def is_active(self) -> bool:
        return self.status in self.ACTIVE and not self.is_interrupted

    @property
    def starter(self) -> str:
        return str(self.started_by or ("Command line" if self.is_command else "Automatic"))

    @property
    def is_held(self) -> bool:
        return self.lease_until is not None and self.lease_until > timezone.now()

    @property
    def is_interrupted(self) -> bool:
        """Whether its command was killed, and so could not record how it ended."""
        return self.is_command and self.status in self.ACTIVE and not self.is_held

    @property
    def can_cancel(self) -> bool:
        return self.is_active and self.status != self.Status.STOPPING

    @property
    def can_resume(self) -> bool:
        return self.status in self.UNFINISHED and not self.is_command


class Mail(models.Model):
    """One message to one address. Respondents get none."""

    class Status(models.TextChoices):
        WAITING = "waiting", "Waiting"
        SENT = "sent", "Sent"
        FAILED = "failed", "Failed"

    study = models.ForeignKey(Study, models.CASCADE, null=True, related_name="mail")
    to = models.TextField()
    subject = models.TextField()
    body = models.TextField(help_text="Dropped once sent, since it may hold a sign-in link.")
    created_at = models.DateTimeField(auto_now_add=True)
    status = models.CharField(max_length=12, choices=Status, default=Status.WAITING, db_index=True)
    attempts = models.PositiveSmallIntegerField(default=0)
    due_at = models.DateTimeField(default=timezone.now, help_text="When to try it next.")
    error = models.TextField(blank=True, help_text="Why the last attempt failed.")

    def __str__(self) -> str:
        return f"Mail {self.pk}"


class Allowance(models.Model):
    """How much of a pace is used up. The key is a keyed hash, and the row goes once it is whole."""

    key = models.CharField(max_length=64, primary_key=True)
    whole_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.key


class KeyPrint(models.Model):
    """One row, which tells whether a home folder's secret key is this database's."""

    digest = models.CharField(max_length=64)

    def __str__(self) -> str:
        return self.digest
