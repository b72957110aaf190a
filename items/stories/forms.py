from django import forms

from llms.models import StoredEndpoint


class CheckForm(forms.Form):
    endpoint = forms.ModelChoiceField(StoredEndpoint.objects.filter(is_active=True))
    nonce = forms.UUIDField()
