"""Which tools are called, with arguments made from each tool's schema and the words of the question."""

import json
import re
from itertools import cycle
from typing import Any

from .prompt import Json, Prompt, Refusal, Tool
from .reply import Call, chunks

PLACE = re.compile(r"(?<=[a-z,] )[A-ZÀ-Þ]\w+(?: [A-ZÀ-Þ]\w+)*")
MAX_PARALLEL = 8
# A schema can refer to itself, so one call's arguments are bounded in depth and in size.
MAX_DEPTH = 8
MAX_VALUES = 200


def choose_calls(prompt: Prompt) -> list[Call]:
    """One call for each tool that is named, else of the first tool; a single tool is called for each place."""
    question, forced = prompt.excerpt, prompt.values.get("tool_choice.name")
    words = {forced} if forced else set(re.findall(r"[\w-]+", question, re.ASCII))
    named = [tool for tool in prompt.tools if tool.name in words]
    if forced and not named:
        raise Refusal("tool_choice.name: No tool has this name.", param="tool_choice.name")
    tools = named or prompt.tools[:1]
    places = PLACE.findall(question)[: MAX_PARALLEL if len(tools) == 1 else 1] or ["example"]
    distinct = {(tool.namespace, tool.name, _input(tool, question, place)): tool for tool in tools for place in places}
    return [Call(tool, chunks(arguments)) for (_, _, arguments), tool in distinct.items()]


def _input(tool: Tool, question: str, place: str) -> str:
    if tool.custom:
        return question[:200] or place
    value = _Example(tool.schema, question, place).of(tool.schema, 0)
    return json.dumps(value if isinstance(value, dict) else {}, ensure_ascii=False, separators=(",", ":"))


class _Example:
    def __init__(self, root: Json, question: str, place: str) -> None:
        self.root, self.place, self.left = root, place, MAX_VALUES
        self.numbers = cycle([int(digits) for digits in re.findall(r"\d{1,12}", question)] or [1])

    def of(self, schema: Any, depth: int) -> Any:
        self.left -= 1
        if self.left < 0 or depth > MAX_DEPTH or not isinstance(schema, dict):
            return None
        match schema:
            case {"const": value} | {"enum": [value, *_]} | {"default": value}:
                return value
            case {"$ref": str(reference)}:
                return self.of(self._referred(reference), depth + 1)
            case {"type": [kind, *_]}:
                return self.of(schema | {"type": kind}, depth + 1)
            case {"properties": dict(properties)}:
                required = schema.get("required")
                names = [name for name in required if isinstance(name, str)] if isinstance(required, list) else []
                return {name: self.of(properties.get(name, {}), depth + 1) for name in names or properties}
            case {"anyOf": [first, *_]} | {"oneOf": [first, *_]} | {"allOf": [first, *_]}:
                return self.of(first, depth + 1)
            case {"type": "array"}:
                return [self.of(schema.get("items", {}), depth + 1) for _ in range(_size(schema, "Items", 1))]
            case {"type": "integer" | "number"}:
                return _within(schema, "minimum", "maximum", next(self.numbers))
            case {"type": "boolean" | "object" | "null" as kind}:
                return {"boolean": True, "object": {}, "null": None}[kind]
        size = _size(schema, "Length", len(self.place))
        return self.place[:size].ljust(size, "x")

    def _referred(self, reference: str) -> Any:
        node: Any = self.root
        for key in reference.split("/")[1:]:
            node = node.get(key) if isinstance(node, dict) else None
        return node


def _within(schema: Json, low: str, high: str, wanted: float) -> float:
    for key, nearest in ((low, max), (high, min)):
        if isinstance(schema.get(key), int | float):
            wanted = nearest(wanted, schema[key])
    return wanted


def _size(schema: Json, unit: str, wanted: int) -> int:
    return int(min(_within(schema, f"min{unit}", f"max{unit}", wanted), MAX_VALUES))
