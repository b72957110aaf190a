"""Define the desk's forms and the lead's."""

from typing import Any

from django import forms
from django.forms.models import model_to_dict
from django.http import QueryDict

from coins import money
from coins.ledger import REASONS
from coins.models import MOST_COINS, Reward, Scheme, Venue
from studies.keys import KEY_BITS

MOST_IN_STOCK = 1_000_000


class CodeForm(forms.Form):
    code = forms.CharField(max_length=100)
    nonce = forms.IntegerField(min_value=0, max_value=2**KEY_BITS - 1)


class RedeemForm(CodeForm):
    reward = forms.IntegerField(min_value=0, max_value=2**KEY_BITS - 1)
    number = forms.CharField(max_length=200)
    checked = forms.ChoiceField(choices=[("photo", "photo"), ("alternative", "alternative")])


class UndoForm(CodeForm):
    """Take the reason for undoing a handover.

    `nonce` is the entry's. The desk's signed receipt names the person, or else their ID number.
    """

    reason = forms.ChoiceField(choices=[(reason, reason) for reason in REASONS])
    receipt = forms.CharField(required=False)
    number = forms.CharField(max_length=200, required=False)


class RulesForm(forms.ModelForm):
    per_block = forms.IntegerField(label="Coins for each block", min_value=1, max_value=MOST_COINS)
    cap = forms.IntegerField(
        min_value=1,
        max_value=MOST_COINS,
        help_text="The most that one wallet earns, and that one person redeems.",
    )

    currency = forms.ChoiceField(
        choices=money.currencies, help_text="Of costs and budgets. Changing it converts nothing."
    )

    class Meta:
        model = Scheme
        fields = ["per_block", "cap", "scope", "alternative", "currency"]
        widgets = {"alternative": forms.Textarea({"rows": 4})}


class RewardForm(forms.Form):
    name = forms.CharField(max_length=100)
    price = forms.IntegerField(label="Price in coins", min_value=1, max_value=MOST_COINS)
    cost = forms.DecimalField(
        min_value=0,
        max_digits=9,
        decimal_places=2,
        required=False,
        help_text="Rewards that were handed over keep the cost that they had then.",
    )

    def __init__(self, data: QueryDict | None, *, currency: str, reward: Reward | None) -> None:
        """Make the form for a new reward, or one that is filled in with `reward`."""
        initial = model_to_dict(reward) if reward else None
        super().__init__(data, initial=initial, auto_id=f"id_%s_{reward.pk}" if reward else "id_%s")
        self.fields["cost"].label = f"What one costs the study, in {currency}"
        if reward:
            self.fields["name"].widget = forms.HiddenInput()


class VenueForm(forms.ModelForm):
    budget = forms.DecimalField(min_value=0, max_digits=11, decimal_places=2, required=False)

    class Meta:
        model = Venue
        fields = ["capacity", "goal", "budget"]

    def __init__(self, data: QueryDict | None, *, venue: Venue, currency: str) -> None:
        super().__init__(data, instance=venue)
        self.fields["budget"].label = f"Budget, in {currency}"
        if venue.event is None:
            del self.fields["capacity"], self.fields["goal"]
        stock = {each.reward_id: each for each in venue.stock.all()}
        self.rewards = {f"reward_{reward.pk}": reward for reward in venue.study.rewards.all()}
        for name, reward in self.rewards.items():
            had = stock.get(reward.pk)
            self.fields[name] = forms.IntegerField(
                label=f"{reward}: supplied in all",
                help_text=f"{had.handed:,} handed over so far." if had and had.handed else "",
                initial=had.supplied if had else 0,
                min_value=0,
                max_value=MOST_IN_STOCK,
            )

    def supplied(self) -> dict[Reward, int]:
        return {reward: self.cleaned_data[name] for name, reward in self.rewards.items()}

    def limits(self) -> dict[str, Any]:
        return {name: said for name, said in self.cleaned_data.items() if name not in self.rewards}
