"""The form's text, by control name. A value that does not apply here is set aside, and comes back where it does."""

import msgspec
from msgspec import Struct

from playground.catalog import rules
from playground.catalog.data import PARAMETERS
from playground.catalog.target import Target
from playground.catalog.typed import read_value, write_value
from playground.catalog.types import LOW_EFFORT
from playground.language.phrases import Phrase
from playground.wire.requests.fields import NON_PARAMETER_FIELDS, write_field
from playground.wire.requests.settings import Settings
from playground.wire.requests.validation import why_unavailable

from .prompt.controls import prompt_controls

Controls = dict[str, str]

# Some targets have these fields, and others do not.
OPTIONAL_FIELDS = (*sorted({parameter.path for parameter in PARAMETERS}), "group", "extra")
MOCK_PREFIX = "mock."


class SetAside(Struct, frozen=True):
    """A value that is remembered, but cannot be sent to this target."""

    name: str
    text: str
    reason: Phrase
    # If the value was meant to limit thinking, this is the control in which low effort can be chosen instead.
    effort_path: str = ""


def controls_of(settings: Settings, target: Target) -> Controls:
    """Return the text that a browser would post for these settings."""
    return {
        **{path: write_value(value) for path, value in settings.values.items()},
        **{MOCK_PREFIX + name: result for name, result in settings.mocks.items()},
        **{name: write_field(target, settings, name) for name in NON_PARAMETER_FIELDS},
        **prompt_controls(settings),
        "local_history": "on" if settings.local_history else "",
        "remembered": msgspec.json.encode(settings.remembered).decode(),
    }


def remembered_in(controls: Controls) -> Controls:
    """Return the values that were set aside earlier. The page keeps them in one hidden control."""
    try:
        remembered = msgspec.json.decode(controls.get("remembered", ""), type=Controls)
    except msgspec.DecodeError:
        return {}
    return {name: text for name, text in remembered.items() if name in OPTIONAL_FIELDS}


def fit_to_target(controls: Controls, target: Target, switched: bool) -> Controls:
    """Set aside the values that do not apply to the target, and bring back those that apply again.

    Only a switch of provider or model sets an invalid value aside. Otherwise it stays, so that it gets its error.
    """
    controls = dict(controls)
    remembered = remembered_in(controls)
    remembered.pop(controls.get("forget", ""), None)
    # The target's own fields come first and in order, so that a feature comes back before its options do.
    for name in (*target.parameters, *fields_beside_parameters(target)):
        text = controls.get(name, "")
        if not text and name not in remembered:
            continue
        is_hidden = is_hidden_option(name, controls, target)
        can_come_back = name in remembered and not why_not_sendable(name, remembered[name], target)
        if not text:
            if can_come_back and not is_hidden:
                controls[name] = remembered.pop(name)
        elif is_hidden or (switched and why_not_sendable(name, text, target)):
            remembered[name] = controls.pop(name)
        elif can_come_back:
            # What was typed since then takes its place.
            del remembered[name]
    controls["remembered"] = msgspec.json.encode(remembered).decode()
    return controls


def fields_beside_parameters(target: Target) -> list[str]:
    """Return the optional fields that are not parameters of this target."""
    return [name for name in OPTIONAL_FIELDS if name not in target.parameters]


def with_starting_values(controls: Controls, target: Target) -> Controls:
    """Give the options of a feature that has just been turned on their starting values.

    An option that the page already had is in `controls`, even if it is empty, and stays as the person left it.
    """
    starting = {}
    for path, parameter in target.parameters.items():
        if parameter.starts_as is not None and not is_hidden_option(path, controls, target):
            starting[path] = write_value(parameter.starts_as)
    return starting | controls


def why_not_sendable(name: str, text: str, target: Target) -> Phrase | None:
    """Return why a value that may be fine elsewhere cannot be sent here. Unreadable text is wrong everywhere."""
    reason = why_unavailable(target, name)
    if reason or name not in target.parameters:
        return reason
    parameter = target.parameters[name]
    try:
        value = read_value(parameter, text)
    except ValueError:
        return None
    if value is None:
        return None
    return rules.problem(parameter, value)


def values_set_aside(controls: Controls, target: Target) -> list[SetAside]:
    """Return the remembered values that the person should know are not being sent."""
    found = []
    for name, text in remembered_in(controls).items():
        reason = why_not_sendable(name, text, target)
        if reason and not is_hidden_option(name, controls, target):
            found.append(SetAside(name, text, reason, _effort_to_offer(name, controls, target)))
    return found


def is_hidden_option(name: str, controls: Controls, target: Target) -> bool:
    """Return whether the field is an option of a feature that is off."""
    parameter = target.parameters.get(name) or target.unavailable.get(name)
    if parameter is None or not parameter.shown_with:
        return False
    return not controls.get(parameter.shown_with, "").strip()


def _effort_to_offer(name: str, controls: Controls, target: Target) -> str:
    """Without a value that limited thinking, the request runs at the default effort, which costs the most."""
    limited_thinking = name in target.parameters and target.parameters[name].role in ("thinking", "effort")
    effort = target.with_role("effort")
    if limited_thinking and effort and target.low_effort == LOW_EFFORT and not controls.get(effort.path):
        return effort.path
    return ""
