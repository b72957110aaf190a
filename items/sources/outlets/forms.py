"""Define the forms that add an outlet, and that choose among its articles."""

from typing import Any

from django import forms
from django.db.models import Q, QuerySet

from items.sources.forms import CheckedField, DayField, TopicField
from items.sources.models import Article, has_topic
from items.sources.outlets.services import whole_address
from items.topics.names import topic_named
from studies.models import Study

MOST_WORDS = 8
LARGEST_ID = 2**63 - 1


class OutletAddressField(CheckedField, forms.CharField):
    # A URL input would refuse an address that is typed without https://.
    widget = forms.TextInput(
        {
            "inputmode": "url",
            "autocapitalize": "none",
            "spellcheck": "false",
            "placeholder": "example.org",
        }
    )

    def validate(self, value: str) -> None:
        super().validate(value)
        whole_address(value)


class OutletForm(forms.Form):
    address = OutletAddressField(label="Its home page, feed or sitemap")
    since = DayField(label="Published since (optional)", required=False)


class ArticleFilter(forms.Form):
    """Narrow the listed articles down. The list and its bulk actions read the same address."""

    status = forms.ChoiceField(choices=Article.Status, required=False)
    outlet = forms.TypedChoiceField(coerce=int, required=False, empty_value=None)
    topic = TopicField(required=False)
    matched = forms.ChoiceField(
        label="Show",
        required=False,
        choices=[("", "With a topic"), ("no", "Without a topic"), ("any", "With or without")],
    )
    q = forms.CharField(
        label="Words", required=False, max_length=200, widget=forms.TextInput({"type": "search"})
    )
    start = DayField(label="From", required=False)
    end = DayField(label="To", required=False)

    def __init__(self, study: Study, data: Any) -> None:
        super().__init__(data)
        self.study = study
        outlets = study.outlets.order_by("name").values_list("pk", "name")
        self.fields["outlet"].choices = [("", "All outlets"), *outlets]  # type: ignore[attr-defined]

    @property
    def shown_status(self) -> str:
        self.is_valid()
        return self.cleaned_data.get("status") or Article.Status.OPEN

    def whatever_topic(self) -> QuerySet[Article]:
        """Return the articles of any status and topic that pass the other filters."""
        if not self.is_valid():
            return Article.objects.none()
        asked = self.cleaned_data
        lookups = {"outlet": "outlet", "start": "dated_on__gte", "end": "dated_on__lte"}
        found = self.study.articles.filter(
            **{lookup: asked[name] for name, lookup in lookups.items() if asked[name]}
        )
        for word in asked["q"].split(maxsplit=MOST_WORDS - 1):
            found = found.filter(
                Q(title__icontains=word) | Q(summary__icontains=word) | Q(url__icontains=word)
            )
        return found

    def articles(self) -> QuerySet[Article]:
        """Return the articles that pass every filter.

        Those without a topic are hidden at first, but only among the undecided.
        """
        found = self.whatever_topic().filter(status=self.shown_status)
        if name := self.cleaned_data.get("topic"):
            topic = topic_named(self.study, name)
            return found.filter(matches__topic=topic) if topic else found.none()
        matched = self.cleaned_data.get("matched")
        if self.shown_status != Article.Status.OPEN or matched == "any":
            return found
        return found.filter(~has_topic() if matched == "no" else has_topic())


class IdsField(forms.Field):
    widget = forms.MultipleHiddenInput

    def to_python(self, value: Any) -> list[int]:
        return [int(word) for word in value or () if word.isdecimal() and len(word) < 18]


class BulkForm(forms.Form):
    action = forms.ChoiceField(
        choices=[(name, name) for name in ("accept", "dismiss", "topic", "put-back")]
    )
    scope = forms.ChoiceField(choices=[("ticked", "ticked"), ("all", "all")])
    ticked = IdsField(required=False)
    # "All that match" means those that the page counted, and none that a check has listed since.
    newest = forms.IntegerField(min_value=0, max_value=LARGEST_ID)
    new_topic = TopicField(required=False)
