"""What the main screen says about its prompt."""

from dataclasses import dataclass
from functools import cached_property

from msgspec import Struct

from playground.accounts.models import User
from playground.conversations.prompting.filling import MAX_VARIABLES, needs_values, variables_in
from playground.conversations.prompting.versions import UsedVersion, used_versions
from playground.costs.pricing import tokens
from playground.wire.requests.settings import Settings

from .controls import control_suffix

# Above the conversation, a longer system prompt starts folded.
LONGEST_UNFOLDED = 1000


class VariableBox(Struct, frozen=True):
    key: str
    # A variable that the prompt no longer uses has no name. Its value stays on the page, hidden, so it is not lost.
    name: str
    value: str | None

    @property
    def suffix(self) -> str:
        return control_suffix(self.key)


@dataclass(frozen=True)
class PromptPane:
    user: User
    settings: Settings
    # Compare's columns may have other prompts, whose variables need boxes too.
    column_settings: list[Settings]

    @cached_property
    def version(self) -> UsedVersion | None:
        return used_versions(self.user, [self.settings])[0]

    @cached_property
    def system_tokens(self) -> int:
        return round(tokens.likely(self.settings.system))

    @property
    def starts_unfolded(self) -> bool:
        return 0 < len(self.settings.system) <= LONGEST_UNFOLDED

    @cached_property
    def variable_names(self) -> dict[str, str]:
        names: dict[str, str] = {}
        for settings in self.column_settings or [self.settings]:
            for key, name in variables_in(settings).items():
                names.setdefault(key, name)
        return names

    @cached_property
    def needs_values(self) -> bool:
        return any(map(needs_values, self.column_settings or [self.settings]))

    @property
    def boxes(self) -> list[VariableBox]:
        values = self.settings.variables
        names = dict(list(self.variable_names.items())[:MAX_VARIABLES])
        return [VariableBox(key, names.get(key, ""), values.get(key)) for key in names | values]
