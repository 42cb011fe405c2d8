from datetime import timedelta
from typing import Any

from django import forms
from django.http import QueryDict
from django.utils import timezone

from .models import SWITCHES, Included, Share

LIFETIMES = {"": "Never", "1": "In 1 hour", "24": "In 1 day", "168": "In 7 days", "720": "In 30 days"}


def included_in(data: QueryDict) -> Included:
    return Included(**{name: name in data.getlist("include") for name in SWITCHES})


class ShareForm(forms.Form):
    include = forms.MultipleChoiceField(choices=SWITCHES, required=False, widget=forms.CheckboxSelectMultiple)
    audience = forms.ChoiceField(choices=Share.Audience)
    expires = forms.ChoiceField(choices=LIFETIMES, required=False)

    @property
    def terms(self) -> dict[str, Any]:
        """The fields of a `Share` that a valid form gives."""
        hours = self.cleaned_data["expires"]
        return {
            "included": Included(**{name: name in self.cleaned_data["include"] for name in SWITCHES}),
            "audience": self.cleaned_data["audience"],
            "expires": timezone.now() + timedelta(hours=int(hours)) if hours else None,
        }
