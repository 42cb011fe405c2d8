"""A prompt is a request in terms that all formats share. What a GLM provider would refuse is refused here."""

import re
from dataclasses import dataclass, field
from typing import Annotated, Any

import msgspec
from msgspec import Struct

from playground.catalog import rules
from playground.catalog.data import PROVIDERS
from playground.catalog.target import NotOffered, Target, resolve
from playground.catalog.types import MAX_TOOLS, Format, ParameterRole

Json = dict[str, Any]
ToolName = Annotated[str, msgspec.Meta(pattern=r"\A[a-zA-Z0-9_-]{1,64}\Z")]

PROVIDER = PROVIDERS["demo"]
IMAGE_TOKENS = 64
ROLE_TOKENS = {"system": 3, "developer": 3, "user": 3, "assistant": 3}
# The script reads only this much of each end of a message, so a huge one costs no more than a short one.
EXCERPT_LENGTH = 2000


@dataclass
class ApiError(Exception):
    """The provider answers with this error instead of a reply. Each format has its own shape for it."""

    message: str
    status: int = 400
    param: str | None = None
    code: str | None = None


class Turn(Struct, frozen=True):
    """A turn is a message. With the role "reasoning", "call" or "tool", it is one part of a message."""

    role: str
    text: str
    call_id: str = ""
    images: int = 0

    @property
    def tokens(self) -> int:
        return ROLE_TOKENS.get(self.role, 0) + count_tokens(self.text) + self.images * IMAGE_TOKENS


@dataclass(frozen=True)
class Tool:
    name: str
    description: str = ""
    schema: Json = field(default_factory=dict)
    namespace: str | None = None
    custom: bool = False


@dataclass
class Prompt:
    target: Target
    values: Json
    turns: list[Turn] = field(default_factory=list)
    tools: list[Tool] = field(default_factory=list)
    # The playground only shows a tool call. Any other client may carry it out.
    is_from_playground: bool = False

    @property
    def effort(self) -> str:
        return self.target.effort_level(self.values) or "max"

    @property
    def question(self) -> Turn:
        """Return the last user message."""
        return next((turn for turn in reversed(self.turns) if turn.role == "user"), Turn("user", ""))

    @property
    def excerpt(self) -> str:
        """Return the question, without its middle if it is long."""
        text = self.question.text
        if len(text) <= 2 * EXCERPT_LENGTH:
            return text
        return f"{text[:EXCERPT_LENGTH]}…{text[-EXCERPT_LENGTH:]}"

    def value_of(self, role: ParameterRole) -> Any:
        return self.target.value_of(role, self.values)

    def check(self) -> None:
        """Raise `ApiError` if a provider would refuse these turns or tools."""
        if not any(turn.role in ("user", "tool") for turn in self.turns):
            raise ApiError("The conversation needs a user message.")
        if any(turn.images for turn in self.turns) and not self.target.takes_images:
            raise ApiError(f"{self.target.model.id} takes only text in this format.")
        if len(self.tools) > MAX_TOOLS:
            raise ApiError(f"Use at most {MAX_TOOLS} tools.", param="tools")
        _check_calls(self.turns)


def count_tokens(text: str) -> int:
    """Count one token for 4.5 ASCII characters, so that 4 MB fits the context, and 0.7 for a CJK character."""
    ascii_characters = len(text.encode("ascii", "ignore"))
    extra_bytes = len(text.encode()) - len(text)
    return ascii_characters * 2 // 9 + extra_bytes * 7 // 20


def read_settings(format: Format, body: Json) -> Prompt:
    """Return a prompt with only its model and parameters. Unknown fields are dropped, as the providers drop them."""
    model = re.sub(r":\w+\Z", "", str(body.get("model", ""))[:100])
    try:
        target = resolve(PROVIDER, format, model)
    except NotOffered as error:
        raise ApiError(str(error), 404, "model") from error
    values = _values_by_path(target, body | _built_in_tools(body))
    errors = rules.errors(target, values)
    if errors:
        message = " ".join(f"{path}: {problem}" for path, problem in errors.items())
        raise ApiError(message, param=next(iter(errors)))
    return Prompt(target, values)


def _values_by_path(target: Target, fields: Json) -> Json:
    values: Json = {}
    for path in target.parameters:
        *parents, name = path.split(".")
        container = fields
        for parent in parents:
            container = container.get(parent, {})
            if not isinstance(container, dict):
                raise ApiError(f"{parent}: Use an object.", param=parent)
        if name in container:
            values[path] = container[name]
    return values


def _built_in_tools(body: Json) -> Json:
    """Return the options of the built-in tools, under the names that the catalog's paths give them."""
    found: Json = {"web_search": {}, "retrieval": {}}
    for tool in msgspec.convert(body.get("tools", []), list[Json]):
        match tool:
            case {"type": "web_search", "web_search": {"enable": False}}:
                pass
            case {"type": "web_search"}:
                found["web_search"] = {"enable": True} | msgspec.convert(tool.get("web_search", {}), Json)
            case {"type": "retrieval", "retrieval": options}:
                found["retrieval"] = options
    return found


def _check_calls(turns: list[Turn]) -> None:
    """Raise `ApiError` unless each call has one result before the next user message."""
    waiting: set[str] = set()
    for turn in turns:
        if turn.role == "call":
            waiting.add(turn.call_id)
        elif turn.role == "tool":
            if turn.call_id not in waiting:
                raise ApiError(f"The tool result “{turn.call_id[:100]}” answers no call.")
            waiting.remove(turn.call_id)
        elif turn.role == "user" and waiting:
            break
    if waiting:
        raise ApiError(f"The tool call “{min(waiting)[:100]}” has no result.")
