"""The form that a new conversation starts with."""

from playground.providers.registry import Connection
from playground.wire.importing.carry import carry
from playground.wire.settings import Settings

from .choice import Choice, choose
from .controls import Controls, controls_of
from .forms import SettingsForm


def initial_controls(choice: Choice) -> Controls:
    return controls_of(Settings.initial(choice.target), choice.target) | {"group": choice.group}


def carried(known: dict[str, Connection], controls: Controls, choice: Choice) -> Controls:
    """Settings that no conversation holds yet would be lost in a change of format, so they move, or get a note."""
    format, provider, model = [*controls.get("drawn", "").split(" ", 2), "", ""][:3]
    before = choose(known, provider, format, model).target
    settings, initial = SettingsForm(controls, before).settings, before.initial_values
    settings.values = {path: value for path, value in settings.values.items() if initial.get(path) != value}
    loaded = carry(settings, [], before, choice.target)
    typed = [found for found in loaded.findings if found.where not in choice.target.initial_values]
    choice.notes.extend(f"{found.where} was left behind. {found.problem}" for found in typed)
    left = {found.where for found in loaded.findings}
    kept = {path: value for path, value in loaded.settings.values.items() if path not in left}
    loaded.settings.values = choice.target.initial_values | kept
    return controls_of(loaded.settings, choice.target)
