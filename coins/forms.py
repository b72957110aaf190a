"""Define the desk's forms and the lead's."""

from typing import Any

from django import forms
from django.http import QueryDict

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

    `nonce` is the entry's. The desk's signed receipt names the person.
    """

    reason = forms.ChoiceField(choices=[(reason, reason) for reason in REASONS])
    receipt = forms.CharField(required=False)


class RulesForm(forms.ModelForm):
    per_block = forms.IntegerField(label="Coins for each block", min_value=1, max_value=MOST_COINS)
    cap = forms.IntegerField(
        min_value=1,
        max_value=MOST_COINS,
        help_text="The most that one wallet earns, and that one person redeems.",
    )

    class Meta:
        model = Scheme
        fields = ["per_block", "cap", "scope", "alternative"]
        widgets = {"alternative": forms.Textarea({"rows": 4})}


class RewardForm(forms.Form):
    name = forms.CharField(max_length=100, help_text="An existing name changes that reward.")
    price = forms.IntegerField(label="Price in coins", min_value=1, max_value=MOST_COINS)
    cost = forms.DecimalField(
        label="What one costs the study", min_value=0, max_digits=9, decimal_places=2, initial=0
    )


class VenueForm(forms.ModelForm):
    budget = forms.DecimalField(min_value=0, max_digits=11, decimal_places=2, required=False)

    class Meta:
        model = Venue
        fields = ["capacity", "goal", "budget"]

    def __init__(self, data: QueryDict | None, *, venue: Venue) -> None:
        super().__init__(data, instance=venue)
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
