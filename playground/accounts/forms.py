"""Signing in, choosing a name and a password, and inviting."""

from typing import Any

from allauth.account.forms import LoginForm
from django import forms
from django.contrib.auth.password_validation import validate_password
from django.contrib.auth.validators import UnicodeUsernameValidator

from .models import User


class SignInForm(LoginForm):  # type: ignore[misc]
    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, label_suffix="", **options)
        for field in self.fields.values():
            del field.widget.attrs["placeholder"]
            field.help_text = ""
        self.fields["login"].widget.attrs |= {"autofocus": True, "autocapitalize": "none"}

    def clean_login(self) -> Any:
        return User.normalize_username(self.cleaned_data["login"])


class UsernameField(forms.CharField):
    default_validators = [UnicodeUsernameValidator(message="Use letters, digits and @ . + - _ only, with no spaces.")]

    def __init__(self, autocomplete: str) -> None:
        widget = forms.TextInput({"autocomplete": autocomplete, "autocapitalize": "none"})
        super().__init__(max_length=60, widget=widget, label_suffix="")

    def to_python(self, value: Any) -> Any:
        return User.normalize_username(super().to_python(value))


class PasswordField(forms.CharField):
    def __init__(self, label: str, autocomplete: str = "new-password", help_text: str = "") -> None:
        widget = forms.PasswordInput({"autocomplete": autocomplete})
        super().__init__(label=label, label_suffix="", help_text=help_text, widget=widget, strip=False, max_length=1000)


def _free(username: str, user: User | None = None) -> str:
    holder = User.objects.filter(username=username).first()
    if holder and holder != user:
        raise forms.ValidationError(f"{username} is {'already a' if holder.is_active else 'a removed'} member.")
    return username


class InviteForm(forms.Form):
    username = UsernameField("off")

    def clean_username(self) -> str:
        return _free(self.cleaned_data["username"])


class RenameForm(forms.Form):
    username = UsernameField("username")

    def __init__(self, user: User, data: Any) -> None:
        super().__init__(data, initial={"username": user.username})
        self.user = user

    def clean_username(self) -> str:
        return _free(self.cleaned_data["username"], self.user)


class PasswordForm(forms.Form):
    old_password = PasswordField("Current password", "current-password")
    password1 = PasswordField("New password", help_text="At least 8 characters, and not a common one.")
    password2 = PasswordField("New password again")

    def __init__(self, user: User, data: Any, needs_old: bool) -> None:
        super().__init__(data)
        self.user = user
        if not needs_old:
            del self.fields["old_password"]

    def clean_old_password(self) -> None:
        if not self.user.check_password(self.cleaned_data["old_password"]):
            raise forms.ValidationError("That is not your current password.")

    def clean_password1(self) -> Any:
        validate_password(self.cleaned_data["password1"], self.user)
        return self.cleaned_data["password1"]

    def clean_password2(self) -> None:
        if self.cleaned_data["password2"] != self.data.get("password1"):
            raise forms.ValidationError("The two passwords differ.")
