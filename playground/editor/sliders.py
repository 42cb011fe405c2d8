"""The slider beside a number's box. It has no name, so only the box's text is ever sent."""

from msgspec import Struct

from playground.catalog.typed import read_value, write_value
from playground.catalog.types import Parameter

# A limit on output tokens doubles at each step, from this value to the model's maximum.
SMALLEST_OUTPUT_STOP = 256


class Slider(Struct, frozen=True):
    """Its numbers are text, because a browser reads them with a point in every language."""

    minimum: str
    maximum: str
    step: str
    position: str
    # If there are stops, a position is the index of one of them. Otherwise it is the value itself.
    stops: str = ""


def slider_for(parameter: Parameter, text: str) -> Slider | None:
    """Return the slider at the typed value, or else at the default. Only a number with two bounds has one."""
    if parameter.minimum is None or parameter.maximum is None:
        return None
    value = _shown_number(parameter, text)
    if value is None:
        value = (parameter.minimum + parameter.maximum) / 2
    if parameter.role == "max_output":
        return _doubling_slider(int(parameter.maximum), value)
    step = "1" if parameter.kind == "integer" else "0.01"
    return Slider(write_value(parameter.minimum), write_value(parameter.maximum), step, write_value(value))


def _shown_number(parameter: Parameter, text: str) -> float | None:
    try:
        value = read_value(parameter, text)
    except ValueError:
        value = None
    if value is None and not parameter.variable_default:
        value = parameter.default
    if isinstance(value, int | float):
        return value
    return None


def _doubling_slider(maximum: int, value: float) -> Slider:
    stops = []
    stop = SMALLEST_OUTPUT_STOP
    while stop < maximum:
        stops.append(stop)
        stop *= 2
    stops.append(maximum)
    nearest = min(stops, key=lambda stop: abs(stop - value))
    return Slider("0", str(len(stops) - 1), "1", str(stops.index(nearest)), " ".join(map(str, stops)))
