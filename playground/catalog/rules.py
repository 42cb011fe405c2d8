"""Whether values are valid for a target. Errors stop a request; advice does not."""

from decimal import Decimal
from typing import Any

from .target import Target
from .typed import write_value
from .types import Parameter, Values

# Past this, JSON readers in other languages lose digits.
LARGEST_NUMBER = 2**53


def problem(parameter: Parameter, value: Any) -> str | None:
    """Why one value, of any JSON type, is not valid for its field."""
    match parameter.kind:
        case "number" | "integer":
            return _number_problem(parameter, value)
        case "boolean":
            return None if isinstance(value, bool) else "Use true or false."
        case "switch":
            return None if value is True else "Use true, or leave it unset."
        case "choice":
            reason = parameter.refused.get(value, "") if isinstance(value, str) else ""
            return None if value in parameter.choices else f"{reason} Use {limits(parameter)}.".strip()
        case "text":
            return _text_problem(parameter, value)
        case "strings":
            if not value or not isinstance(value, list) or not all(isinstance(item, str) and item for item in value):
                return "Use a list of one or more strings, none of them empty."
            return f"Use {limits(parameter)}." if len(value) > (parameter.max_items or len(value)) else None


def limits(parameter: Parameter) -> str:
    """The valid values in words, or nothing where the field has no limits."""
    if parameter.choices:
        *others, last = parameter.choices
        return f"{', '.join(others)} or {last}" if others else last
    if parameter.minimum is not None:
        high = "or more" if parameter.maximum is None else f"to {parameter.maximum:,}"
        return f"{parameter.minimum:,} {high}"
    if parameter.max_length:
        return f"{parameter.min_length or 'up'} to {parameter.max_length} characters"
    return f"up to {parameter.max_items} strings" if parameter.max_items else ""


def errors(target: Target, values: Values) -> dict[str, str]:
    """What is wrong with these values, by path."""
    found: dict[str, str | None] = {path: _absence(target, path) for path in values if path not in target.parameters}
    for path, parameter in target.parameters.items():
        if path in values:
            found[path] = problem(parameter, values[path]) or _conflict(parameter, values)
        elif parameter.required:
            found[path] = "This format requires it."
        elif _holds(parameter.required_with, values):
            found[path] = f"Required when {_condition(parameter.required_with)}."
    return {path: message for path, message in found.items() if message}


def advice(target: Target, values: Values) -> dict[str, str]:
    """What is valid but probably not meant, by path."""
    found = {path: _advice(target, p, values) for path, p in target.parameters.items() if path in values}
    return {path: message for path, message in found.items() if message}


def _absence(target: Target, path: str) -> str | None:
    return target.unavailable[path].unavailable if path in target.unavailable else "This format has no such field."


def _number_problem(parameter: Parameter, value: Any) -> str | None:
    if type(value) not in (int, float) or not abs(value) < LARGEST_NUMBER:
        return f"Use {limits(parameter) or 'a number'}."
    if parameter.kind == "integer" and not isinstance(value, int):
        return "Use a whole number."
    too_low = parameter.minimum is not None and value < parameter.minimum
    if too_low or (parameter.maximum is not None and value > parameter.maximum):
        return f"Use {limits(parameter)}."
    if parameter.decimals is not None and Decimal(str(value)) != round(Decimal(str(value)), parameter.decimals):
        return f"Use at most {parameter.decimals} decimals."
    return None


def _text_problem(parameter: Parameter, value: Any) -> str | None:
    if not isinstance(value, str) or not value:
        return "Use text."
    fits = (parameter.min_length or 0) <= len(value) <= (parameter.max_length or len(value))
    return None if fits else f"Use {limits(parameter)}; this has {len(value)}."


def _conflict(parameter: Parameter, values: Values) -> str | None:
    value = values[parameter.path]
    if parameter.shown_with and parameter.shown_with not in values:
        return f"Needs {parameter.shown_with}."
    if parameter.needs and value is not False and not _holds(parameter.needs, values):
        return f"Valid only when {_condition(parameter.needs)}."
    limit = values.get(parameter.below or "")
    if isinstance(limit, int) and isinstance(value, int) and value >= limit:
        return f"Must be below {parameter.below} ({limit:,})."
    return None


def _advice(target: Target, parameter: Parameter, values: Values) -> str | None:
    value = values[parameter.path]
    if _holds(parameter.inert_with, values):
        return f"Has no effect while {_condition(parameter.inert_with)}."
    if parameter.discouraged_with in values:
        return f"Set this or {parameter.discouraged_with}, not both."
    if isinstance(value, str) and (level := parameter.runs_as.get(value)):
        return "Runs with no thinking." if level == "off" else f"Runs as {level}, and its reasoning is billed."
    thinks = target.effort_level(values) != "off"
    if thinks and isinstance(value, int) and value < (parameter.advised_minimum or value):
        return f"Reasoning counts against this and may use all of it. {parameter.advised_minimum:,} or more is safer."
    if isinstance(value, list) and len(value) > (parameter.advised_items or len(value)):
        return "The provider says that only one stop string works."
    return None


def _holds(condition: Values, values: Values) -> bool:
    return bool(condition) and all(values.get(path) == wanted for path, wanted in condition.items())


def _condition(condition: Values) -> str:
    return " and ".join(f"{path} is {write_value(wanted)}" for path, wanted in condition.items())
