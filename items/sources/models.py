"""Store the texts from which items are drafted, and the outlets that they come from."""

from pathlib import Path

from django.conf import settings
from django.db import models
from django.db.models import Exists, OuterRef, Q
from django.urls import reverse
from django.utils import timezone

from items.topics.models import Topic
from studies.models import Job, Study, User


class Source(models.Model):
    """Store a source as plain text, which never changes since items quote it."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="sources")
    topics = models.ManyToManyField(Topic, related_name="sources")
    title = models.TextField()
    text = models.TextField()
    digest = models.CharField(max_length=64, help_text="Of the text, so that it is stored once.")
    outlet = models.TextField(blank=True)
    published_on = models.DateField(null=True)
    url = models.TextField(blank=True)
    added_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "digest"], name="source_once")]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("source", args=[self.study.slug, self.pk])

    @property
    def link(self) -> str:
        """Return the URL, if it is safe to offer as a link."""
        return self.url if self.url.lower().startswith(("http://", "https://")) else ""


class Arrival(models.Model):
    """Store a URL, file or table that a background job has to read, and what came of it."""

    class Kind(models.TextChoices):
        URL = "url"
        FILE = "file"
        TABLE = "table"

    class Status(models.TextChoices):
        WAITING = "waiting", "Waiting"
        FAILED = "failed", "Failed"
        ADDED = "added", "Added"
        KNOWN = "known", "Already here"

    study = models.ForeignKey(Study, models.CASCADE, related_name="arrivals")
    kind = models.CharField(max_length=5, choices=Kind)
    name = models.TextField(help_text="The URL, or the file's name.")
    digest = models.CharField(max_length=64, help_text="Of the URL, or of the file's bytes.")
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="arrivals")

    # What was said of it, which counts for more than what the document says of itself.
    topics = models.ManyToManyField(Topic, related_name="arrivals")
    title = models.TextField(blank=True)
    outlet = models.TextField(blank=True)
    published_on = models.DateField(null=True)

    status = models.CharField(max_length=7, choices=Status, default=Status.WAITING)
    note = models.TextField(blank=True, help_text="Why it failed, or what a table held.")
    source = models.ForeignKey(Source, models.CASCADE, null=True, related_name="arrivals")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["study", "kind", "digest"], name="arrival_once")
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def upload(self) -> Path:
        """Return where the file is kept until it has been read."""
        return settings.CIVIQ_HOME / "uploads" / f"{self.study_id}-{self.kind}-{self.digest}"

    @classmethod
    def stalled(cls) -> Q:
        """Match arrivals that no job will get to: theirs was cancelled, or its command killed."""
        killed = Q(job__is_command=True, job__lease_until__lt=timezone.now())
        return Q(status=cls.Status.WAITING) & (~Q(job__status__in=Job.ACTIVE) | killed)

    @classmethod
    def retriable(cls) -> Q:
        """Match the URLs that failed.

        A file that failed is not kept, since reading it again would end the same way.
        """
        return Q(status=cls.Status.FAILED, kind=cls.Kind.URL)


class Outlet(models.Model):
    """Store the address of a publication whose feeds and sitemaps list articles."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="outlets")
    address = models.TextField()
    key = models.CharField(max_length=64, help_text="What the address's spellings share.")
    name = models.TextField()
    since = models.DateField(null=True, help_text="Older articles are not listed.")
    pause = models.FloatField(default=0, help_text="The seconds that its robots.txt asks for.")

    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    trail = models.JSONField(default=dict, help_text="How far the latest check has come.")
    checked_at = models.DateTimeField(null=True)
    whole_on = models.DateField(null=True, help_text="When a check began that missed nothing.")
    topics_digest = models.CharField(max_length=64, help_text="Of the topics at the last matching.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "key"], name="outlet_once")]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("articles", args=[self.study.slug]) + f"?outlet={self.pk}"


class ArticleDecision(models.Model):
    """Store one action on any number of articles, with what it takes to undo it."""

    class Action(models.TextChoices):
        ACCEPT = "accept"
        DISMISS = "dismiss"
        SET_TOPIC = "topic"

    study = models.ForeignKey(Study, models.CASCADE, related_name="article_decisions")
    action = models.CharField(max_length=7, choices=Action)
    summary = models.TextField()
    matches_before = models.JSONField(
        default=list, help_text="Each is an article, topic and place."
    )

    def __str__(self) -> str:
        return self.summary


class Article(models.Model):
    """Store what an outlet lists of an article. Its page is fetched only once it is accepted."""

    class Status(models.TextChoices):
        OPEN = "open", "To decide"
        ACCEPTED = "accepted", "Accepted"
        DISMISSED = "dismissed", "Dismissed"
        KNOWN = "known", "Already here"

    study = models.ForeignKey(Study, models.CASCADE, related_name="articles")
    outlet = models.ForeignKey(Outlet, models.CASCADE, related_name="articles")
    key = models.CharField(max_length=64, help_text="What the URL's spellings share.")
    url = models.TextField()
    title = models.TextField(blank=True)
    summary = models.TextField(blank=True)
    categories = models.JSONField(default=list)
    dated_on = models.DateField(null=True)
    is_date_firm = models.BooleanField(default=False, help_text="Otherwise it is a last change.")
    is_in_feed = models.BooleanField(default=False)

    status = models.CharField(max_length=9, choices=Status, default=Status.OPEN)
    decision = models.ForeignKey(
        ArticleDecision, models.SET_NULL, null=True, related_name="articles"
    )
    arrival = models.ForeignKey(Arrival, models.SET_NULL, null=True, related_name="articles")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "key"], name="article_once")]
        indexes = [models.Index(fields=["study", "status"], name="article_by_status")]

    def __str__(self) -> str:
        return self.title or self.url


class TopicMatch(models.Model):
    """Store a topic of a listed article, and where its words were found."""

    class Place(models.TextChoices):
        TITLE = "title", "in the title"
        CATEGORY = "category", "in a category"
        ADDRESS = "address", "in the address"
        SUMMARY = "summary", "in the summary"
        CHOSEN = "chosen", "chosen by hand"

    article = models.ForeignKey(Article, models.CASCADE, related_name="matches")
    topic = models.ForeignKey(Topic, models.CASCADE, related_name="matches")
    place = models.CharField(max_length=8, choices=Place)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["article", "topic"], name="topic_match_once")
        ]

    def __str__(self) -> str:
        return f"{self.topic} {self.get_place_display()}"


def has_topic() -> Exists:
    """Return the condition that an article matches one of its study's topics."""
    return Exists(TopicMatch.objects.filter(article=OuterRef("pk")))
