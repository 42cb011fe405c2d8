from collections.abc import Mapping
from contextlib import suppress
from datetime import timedelta
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.http import QueryDict
from django.utils import timezone
from django.utils.timesince import timeuntil

from .models import SWITCHES, Included, Share

LIFETIMES = {"": "Never", "1": "In 1 hour", "24": "In 1 day", "168": "In 7 days", "720": "In 30 days"}
AS_BEFORE = "same"


def included_in(data: QueryDict) -> Included:
    return Included(**{name: name in data.getlist("include") for name in SWITCHES})


class ShareForm(forms.Form):
    include = forms.MultipleChoiceField(choices=SWITCHES, required=False, widget=forms.CheckboxSelectMultiple)
    audience = forms.ChoiceField(choices=Share.Audience)
    expires = forms.ChoiceField(choices=LIFETIMES, required=False)
    # The link whose terms the form started from, and its expiry.
    link = forms.IntegerField(required=False, widget=forms.HiddenInput)
    until = forms.DateTimeField(required=False, widget=forms.HiddenInput)

    def __init__(self, data: Mapping[str, Any]) -> None:
        super().__init__(data)
        with suppress(ValidationError):
            if until := self.fields["until"].clean(data.get("until")):
                label = f"As before: in {timeuntil(until, depth=1)}"
                self.fields["expires"] = forms.ChoiceField(choices={AS_BEFORE: label} | LIFETIMES, required=False)

    @classmethod
    def like(cls, share: Share) -> "ShareForm":
        include = [name for name in SWITCHES if getattr(share.included, name)]
        expiry = {"expires": AS_BEFORE, "until": share.expires.isoformat()} if share.expires else {}
        return cls(
            {"include": include, "audience": share.audience, "link": share.pk} | ({} if share.expired else expiry)
        )

    def apply(self, share: Share) -> bool:
        """Gives a share the terms of a valid form. Returns False if it has kept some narrower ones of its own.

        Only a new link, or the one that the form started from, is ever widened.
        """
        data, hours = self.cleaned_data, self.cleaned_data["expires"]
        if hours == AS_BEFORE:
            expires = share.expires if share.pk else data["until"]
        else:
            expires = timezone.now() + timedelta(hours=int(hours)) if hours else None
        asked = terms = Included(*(name in data["include"] for name in SWITCHES)), data["audience"], expires
        if share.pk not in (None, data["link"]):
            terms = (
                Included(*(name in data["include"] and getattr(share.included, name) for name in SWITCHES)),
                share.audience if share.audience == Share.Audience.MEMBERS else data["audience"],
                min(filter(None, (expires, share.expires)), default=None),
            )
        share.included, share.audience, share.expires = terms
        return terms == asked
