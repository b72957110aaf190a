"""Define the form that starts cross-group prompting."""

from django import forms


class StartForm(forms.Form):
    endpoint = forms.IntegerField(min_value=1)
