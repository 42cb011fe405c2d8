"""The form that a new conversation starts with, also when it comes from one in another format."""

from msgspec import Struct

from playground.accounts.models import User
from playground.conversations.models import Conversation
from playground.conversations.selection import Selection, select_by_key
from playground.conversations.tree import conversations_of
from playground.language.phrases import Phrase, Wording
from playground.providers.registry import Connection
from playground.wire.importing.conversion import convert, side_effects
from playground.wire.requests.settings import Settings

from .controls import Controls, controls_of
from .forms import SettingsForm

LEFT_BEHIND = Wording("setting_left_behind", "%(field)s was not copied. %(problem)s")
SIDE_EFFECT = Wording("setting_side_effect", "%(field)s: %(problem)s")


class FormatChange(Struct, frozen=True):
    """What did not come along when the format was changed."""

    left_behind: list[Phrase]
    # This is the conversation that was open, and the last message that it showed. Its history can still be brought.
    conversation: Conversation | None = None
    head: str = ""

    @classmethod
    def posted(cls, user: User, controls: Controls, left_behind: list[Phrase]) -> "FormatChange":
        """After a second change of format, the page still names the conversation that it left at the first."""
        if controls.get("head"):
            id = controls.get("conversation", "")
            head = controls["head"]
        else:
            id, _, head = controls.get("left", "").partition(" ")
        if not (id.isalnum() and head.isdecimal()):
            return cls(left_behind)
        return cls(left_behind, conversations_of(user).filter(pk=id).first(), head)


def initial_controls(selection: Selection) -> Controls:
    settings = Settings.initial(selection.target)
    settings.fills_variables = True
    return controls_of(settings, selection.target) | {"group": selection.group}


def carry_over(
    connections: dict[str, Connection], controls: Controls, previous_key: str, selection: Selection
) -> tuple[Controls, list[Phrase]]:
    """Return the posted settings in the selection's format, and a note for each one that cannot move."""
    old_target = select_by_key(connections, previous_key).target
    new_target = selection.target
    old_form = SettingsForm(controls, old_target)
    settings = old_form.settings
    # A value that the old form started with was not chosen by anybody, so it does not move.
    old_initial = old_target.initial_values
    settings.values = {path: value for path, value in settings.values.items() if old_initial.get(path) != value}

    converted = convert(settings, [], old_target, new_target)
    invalid_names = [name for name in old_form.errors if name in controls]
    notes = [LEFT_BEHIND(field=name, problem=str(old_form.errors[name][0])) for name in invalid_names]
    for finding in converted.findings:
        if finding.where not in new_target.initial_values:
            notes.append(LEFT_BEHIND(field=finding.where_label, problem=finding.description))
    left_behind = {finding.where for finding in converted.findings}
    moved = {path: value for path, value in converted.settings.values.items() if path not in left_behind}
    converted.settings.values = new_target.initial_values | moved
    for finding in side_effects(old_form.settings, converted.settings, old_target, new_target):
        # The page already shows the provider and the model that are chosen.
        if not finding.fix:
            notes.append(SIDE_EFFECT(field=finding.where_label, problem=finding.description))
    return controls_of(converted.settings, new_target), notes
