"""A target is a provider, a format and a model. Together they decide which fields and values are valid."""

from itertools import dropwhile

from msgspec import Struct
from msgspec.structs import replace

from playground.language.phrases import Phrase, UserError

from . import wording
from .data import FORMAT_OVERRIDES, FORMAT_TRAITS, PARAMETERS, model_at
from .types import (
    FORMATS,
    LOW_EFFORT,
    MAX_EFFORT,
    NO_THINKING,
    THINKING_DISABLED,
    Format,
    Model,
    Parameter,
    ParameterRole,
    Provider,
    ToolKind,
    Value,
    Values,
)

MOST_MODELS_NAMED = 20


class NotOffered(UserError):
    """The provider does not have the format or the model. The phrase lists those that it has."""


class Target(Struct, frozen=True):
    provider: Provider
    format: Format
    model: Model
    # The fields that are valid here, by path.
    parameters: dict[str, Parameter]
    # The fields that the format has only at other providers, by path.
    unavailable: dict[str, Parameter]

    @property
    def tool_kinds(self) -> list[ToolKind]:
        return FORMAT_TRAITS[self.format].tools

    @property
    def roles(self) -> list[str]:
        """Return the roles that a message may have."""
        return FORMAT_TRAITS[self.format].roles

    @property
    def takes_images(self) -> bool:
        return self.model.images and FORMAT_TRAITS[self.format].images

    @property
    def initial_values(self) -> Values:
        """Return the values that a new conversation starts with."""
        return {path: field.initial for path, field in self.parameters.items() if field.initial is not None}

    @property
    def values_without_thinking(self) -> dict[str, str]:
        """Return the values that disable thinking. There are none if this target has no switch for it."""
        thinking = self.with_role("thinking")
        if thinking and THINKING_DISABLED in thinking.choices:
            return {thinking.path: THINKING_DISABLED}
        return {}

    @property
    def low_effort(self) -> str | None:
        """Return the effort to choose for little thinking, or None if this target has no efforts."""
        effort = self.with_role("effort")
        if effort is None:
            return None
        from_low = dropwhile(lambda choice: choice != LOW_EFFORT, effort.choices)
        return next((choice for choice in from_low if effort.runs_as.get(choice) != MAX_EFFORT), None)

    def why_unavailable(self, path: str) -> Phrase | None:
        """Return why this target lacks a field that its format has at other providers."""
        if path in self.unavailable:
            return self.unavailable[path].unavailable
        return None

    def with_role(self, role: str) -> Parameter | None:
        return next((parameter for parameter in self.parameters.values() if parameter.role == role), None)

    def value_of(self, role: ParameterRole, values: Values) -> Value | None:
        parameter = self.with_role(role)
        if parameter is None:
            return None
        return values.get(parameter.path)

    def is_thinking_disabled(self, values: Values) -> bool:
        return self.value_of("thinking", values) == THINKING_DISABLED

    def effort_level(self, values: Values) -> str:
        """Return the level at which these values really run, `NO_THINKING`, or "" if that is not known."""
        if self.is_thinking_disabled(values):
            return NO_THINKING
        effort = self.with_role("effort")
        if effort is None:
            return ""
        chosen = values.get(effort.path, effort.default)
        if not isinstance(chosen, str) or chosen not in effort.choices:
            return ""
        return effort.runs_as.get(chosen, chosen)


def resolve(provider: Provider, format: str, model_name: str) -> Target:
    """Return the target with these names. Raise `NotOffered` if the provider lacks the format or the model."""
    offered_format = next((offered for offered in provider.paths if offered == format), None)
    if offered_format is None:
        choices = [FORMATS[offered] for offered in provider.paths]
        raise NotOffered(wording.NO_SUCH_FORMAT(provider=provider.name, format=format, choices=choices))
    if model_name not in provider.models:
        choices = provider.models[:MOST_MODELS_NAMED]
        if len(provider.models) > MOST_MODELS_NAMED:
            choices.append("…")
        raise NotOffered(wording.NO_SUCH_MODEL(provider=provider.name, model=model_name, choices=choices))
    target = Target(provider, offered_format, model_at(provider, model_name), parameters={}, unavailable={})
    for entry in PARAMETERS:
        if offered_format not in entry.formats:
            continue
        parameter = _restricted(_overridden(entry, target), target)
        if parameter.dialect == "standard" and not provider.is_custom:
            continue
        if parameter.unavailable:
            target.unavailable[parameter.path] = parameter
        else:
            target.parameters[parameter.path] = parameter
    return target


def _overridden(parameter: Parameter, target: Target) -> Parameter:
    """Apply the overrides of the format, and then those of the provider."""
    for override in FORMAT_OVERRIDES + target.provider.overrides:
        if override.matches(parameter.path, target.format, target.model.id):
            parameter = replace(parameter, unavailable=override.unavailable or parameter.unavailable, **override.set)
    if parameter.variable_default:
        return replace(parameter, default=None)
    return parameter


def _restricted(parameter: Parameter, target: Target) -> Parameter:
    """Narrow a field to what the provider's dialect and the model allow."""
    model = target.model
    if target.provider.is_custom and parameter.dialect == "glm":
        return replace(parameter, unavailable=wording.NOT_STANDARD())
    if parameter.role in model.unverified and not target.provider.is_custom:
        parameter = replace(parameter, evidence="unverified")
    if parameter.role == "max_output":
        return _within_output_limit(parameter, model)
    if parameter.role == "thinking" and model.always_thinks:
        return _without_choices(parameter, [THINKING_DISABLED], wording.ALWAYS_THINKS(model=model.id))
    if parameter.role == "effort":
        return _with_model_efforts(parameter, target.provider, model)
    return parameter


def _within_output_limit(limit: Parameter, model: Model) -> Parameter:
    limit = replace(limit, maximum=model.max_output)
    if isinstance(limit.initial, int) and limit.initial > model.context // 2:
        # A server refuses a limit that leaves no room for the input.
        limit = replace(limit, initial=model.context // 2)
    if isinstance(limit.initial, int) and limit.initial > model.max_output:
        limit = replace(limit, initial=model.max_output)
    if isinstance(limit.default, int) and limit.default > model.max_output:
        limit = replace(limit, default=None, variable_default="server")
    return limit


def _with_model_efforts(effort: Parameter, provider: Provider, model: Model) -> Parameter:
    if provider.effort_rules == "vendor":
        return _with_vendor_efforts(effort, provider, model)
    if provider.effort_rules == "template" and model.template_efforts:
        known = [*model.template_efforts, MAX_EFFORT]
        return replace(effort, runs_as={choice: MAX_EFFORT for choice in effort.choices if choice not in known})
    return effort


def _with_vendor_efforts(effort: Parameter, provider: Provider, model: Model) -> Parameter:
    if not model.takes_effort:
        return replace(effort, unavailable=wording.NO_EFFORT(model=model.id))
    if not model.efforts:
        return effort
    levels = model.efforts
    if provider.maps_efforts:
        levels = levels | model.mapped_efforts
    refused = [choice for choice in effort.choices if choice not in levels]
    effort = _without_choices(effort, refused, wording.EFFORT_REFUSED(provider=provider.name, model=model.id))
    return replace(effort, runs_as={choice: level for choice, level in levels.items() if choice != level})


def _without_choices(parameter: Parameter, refused: list[str], reason: Phrase) -> Parameter:
    choices = [choice for choice in parameter.choices if choice not in refused]
    return replace(parameter, choices=choices, refused=dict.fromkeys(refused, reason))
