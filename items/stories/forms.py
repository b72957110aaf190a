from django import forms

from llms.models import endpoints_in_use


class CheckForm(forms.Form):
    endpoint = forms.ModelChoiceField(endpoints_in_use())
    nonce = forms.UUIDField()
