"""Everything that a request is made from, besides the transcript."""

from msgspec import Struct

from playground.catalog.target import Target
from playground.catalog.types import Format, ToolKind, Values

from .transcript import Json


class Tool(Struct, omit_defaults=True):
    """A tool definition in no format's terms. `extra` holds the keys that pass through, such as `strict`."""

    name: str
    kind: ToolKind = "function"
    description: str | None = None
    parameters: Json | None = None
    tools: list["Tool"] = []
    extra: Json = {}


class Settings(Struct, omit_defaults=True):
    provider: str
    format: Format
    model: str
    group: str = ""
    system: str = ""
    # Kept from an imported Messages request whose system prompt carried a cache marker.
    system_opaque: Json = {}
    values: Values = {}
    tools: list[Tool] = []
    extra: Json = {}

    # The rest is never sent.
    remembered: dict[str, str] = {}
    mocks: dict[str, str] = {}
    answer_schema: Json | None = None
    local_history: bool = False

    @classmethod
    def initial(cls, target: Target) -> "Settings":
        return cls(target.provider.id, target.format, target.model.id, values=target.initial_values)

    @property
    def wire_model(self) -> str:
        return f"{self.model}:{self.group}" if self.group else self.model

    @property
    def functions(self) -> list[Tool]:
        """Every tool that can be called, those inside namespaces too."""
        return [inner for tool in self.tools for inner in (tool.tools if tool.kind == "namespace" else [tool])]
