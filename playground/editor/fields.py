"""The parameters and their groups, as the settings form draws them."""

from dataclasses import dataclass
from functools import cached_property

from django.utils.translation import gettext as _
from msgspec import Struct

from playground.catalog import rules
from playground.catalog.typed import write_value
from playground.catalog.types import NO_THINKING, Group, Parameter
from playground.language.phrases import Phrase

from .sliders import Slider, slider_for

OPEN_GROUPS: tuple[Group, ...] = ("reasoning", "output", "sampling")
# A parameter with more options than this gets a list instead of a row of buttons.
MOST_SEGMENTS = 3


@dataclass(frozen=True)
class ParameterField:
    parameter: Parameter
    text: str
    error: str
    advice: Phrase | None

    @property
    def limits(self) -> str:
        return str(rules.limits(self.parameter) or "")

    @property
    def default_label(self) -> str:
        return str(rules.default_label(self.parameter))

    @cached_property
    def default_text(self) -> str:
        """Return the value that applies while the field is unset, or nothing if that is not known."""
        if self.parameter.variable_default:
            return ""
        return write_value(self.parameter.default)

    @cached_property
    def slider(self) -> Slider | None:
        return slider_for(self.parameter, self.text)

    @property
    def is_unset_output_limit(self) -> bool:
        """Return whether this is an output limit that is unset, so that the model's maximum is assumed."""
        return self.parameter.role == "max_output" and not self.parameter.required and not self.text.strip()

    @cached_property
    def options(self) -> list[tuple[str, str]]:
        return labelled_options(self.parameter)

    @cached_property
    def is_segmented(self) -> bool:
        has_long_labels = any(choice in self.parameter.runs_as for choice in self.parameter.choices)
        return 0 < len(self.options) <= MOST_SEGMENTS and not has_long_labels


class ParameterGroup(Struct, frozen=True):
    code: Group
    fields: list[ParameterField]
    # These two also cover the group's control that is not a parameter, if it has one.
    set_count: int
    has_errors: bool

    @property
    def label(self) -> str:
        return self.fields[0].parameter.group_label

    @property
    def is_open(self) -> bool:
        return self.code in OPEN_GROUPS or self.set_count > 0


def labelled_options(parameter: Parameter) -> list[tuple[str, str]]:
    """Return each value that can be chosen, with a label that says if it runs as another."""
    return [(value, _option_label(value, parameter.runs_as.get(value))) for value in parameter.options]


def _option_label(value: str, runs_as: str | None) -> str:
    if runs_as is None:
        return value
    if runs_as == NO_THINKING:
        return _("%(value)s (no thinking)") % {"value": value}
    return _("%(value)s (runs as %(level)s)") % {"value": value, "level": runs_as}
