"""The editor of an experiment's checks, as the draft's page and the results both have it.

The first check's controls are named `check`, `check_equals` and so on, and the next one's `check2`, `check2_equals`.
Each kind has a box of its own, so that trying another kind loses nothing.
"""

import re
from collections.abc import Mapping

from msgspec import Struct

from playground.experiments.suites.suite import SuiteError, validate_checks
from playground.language.phrases import Phrase
from playground.providers.registry import Connection

from . import wording
from .check import KINDS, MAX_CHECKS, Check

KIND_INPUT = re.compile(r"check(\d{0,4})")
# Left empty, these compare with the column that holds the right answers.
AUTOMATIC_KINDS = ("equals", "contains", "number")


class CheckControls(Struct, frozen=True):
    name: str
    kind: str
    # What is typed in its other controls, by the rest of their names.
    texts: dict[str, str]

    def read(self, answer_column: str) -> Check:
        argument = self._text(self.kind)
        if not argument and answer_column and self.kind in AUTOMATIC_KINDS:
            argument = variable_for(answer_column)
        match self.kind:
            case "number":
                return Check(self.kind, argument, tolerance=self._text("tolerance"))
            case "tool_call":
                return Check(self.kind, argument, call_arguments=self._text("call_arguments"))
            case "rubric":
                provider, _, model = self._text("judge").partition(" ")
                return Check(self.kind, argument, provider=provider, model=model)
        return Check(self.kind, argument)

    def _text(self, name: str) -> str:
        return self.texts.get(name, "").strip()


class ChecksForm:
    """Reads the editor's texts. `templates/experiments/checks/` has the editor and what is read from it."""

    kinds = KINDS

    def __init__(
        self, texts: Mapping[str, str], columns: list[str], answer_column: str, connections: dict[str, Connection]
    ) -> None:
        self.columns = columns
        self.connections = connections
        self.used = _controls_in(texts)
        self.checks = [controls.read(answer_column) for controls in self.used]

    @property
    def controls(self) -> list[CheckControls]:
        """Return those of each check, and then empty ones with which another is added."""
        name = "check"
        if self.used:
            name = f"check{_number_of(self.used[-1].name) + 1}"
        return [*self.used, CheckControls(name, "", {})]

    @property
    def variables(self) -> list[str]:
        return list(map(variable_for, self.columns))

    @property
    def judges(self) -> dict[str, dict[str, str]]:
        """Return the models that can be asked, by their provider's name and then by the value of their option."""
        providers = [connection.provider for connection in self.connections.values() if connection.ready]
        return {each.name: {f"{each.id} {model}": model for model in each.models} for each in providers}

    def problem(self) -> Phrase | None:
        """Return why the checks cannot be used, or None if they can."""
        try:
            validate_checks(self.checks, self.columns, self.connections)
        except SuiteError as error:
            if len(self.checks) == 1 or error.index is None:
                return error.phrase
            return wording.IN_CHECK(number=error.index + 1, problem=error.phrase)
        return None


def texts_of(checks: list[Check]) -> dict[str, str]:
    """Return the texts that the editor reads as these checks."""
    texts = {}
    for number, check in enumerate(checks, 1):
        name = "check" if number == 1 else f"check{number}"
        texts[name] = check.kind
        texts[f"{name}_{check.kind}"] = check.argument
        texts[f"{name}_tolerance"] = check.tolerance
        texts[f"{name}_call_arguments"] = check.call_arguments
        texts[f"{name}_judge"] = f"{check.provider} {check.model}".strip()
    return texts


def variable_for(column: str) -> str:
    return "{{" + " ".join(column.split()) + "}}"


def _controls_in(texts: Mapping[str, str]) -> list[CheckControls]:
    names = sorted((name for name in texts if KIND_INPUT.fullmatch(name) and texts[name]), key=_number_of)
    controls = []
    # One more than the limit is read, so that it is refused and not left out.
    for name in names[: MAX_CHECKS + 1]:
        prefix = f"{name}_"
        own = {key.removeprefix(prefix): text for key, text in texts.items() if key.startswith(prefix)}
        controls.append(CheckControls(name, texts[name], own))
    return controls


def _number_of(name: str) -> int:
    return int(name.removeprefix("check") or 1)
