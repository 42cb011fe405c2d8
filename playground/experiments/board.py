"""Compare's columns before they are sent. Each is the main screen's settings with changes of its own."""

from dataclasses import dataclass
from functools import cached_property

from django.http import QueryDict

from playground.catalog.target import Target
from playground.conversations import planning
from playground.conversations.bench import Bench
from playground.conversations.controls import Controls
from playground.conversations.forms import Row, typed_text
from playground.costs.quote import Quotes
from playground.runs.start import Plan
from playground.wire.formats.base import Unsendable
from playground.wire.transcript import Message

from .models import Comparison, comparisons_of
from .variants import AXES, LONG, ROLES, Derived, derive, effort_levels, labels, letter, path_in

FEWEST, MOST = 2, 4


@dataclass(frozen=True)
class Change:
    """One of a column's own controls."""

    name: str
    label: str
    text: str
    options: list[tuple[str, str]]
    multiline: bool
    error: str


@dataclass
class Lane:
    index: int
    changes: Controls
    variant: Derived
    label: str
    plan: Plan | None = None
    problem: str = ""
    # An earlier column that runs the same.
    twin: str = ""

    @property
    def letter(self) -> str:
        return letter(self.index)

    @property
    def target(self) -> Target:
        return self.variant.choice.target

    @property
    def controls(self) -> list[Change]:
        return [self._control(name, text) for name, text in self.changes.items() if name not in AXES]

    @property
    def changeable(self) -> dict[str, str]:
        provider, taken = self.target.provider, {path_in(self.target, name) for name in self.changes}
        found = {"system": "System prompt"} | {path: p.label for path, p in self.target.parameters.items()}
        found |= {"tools": "Tools"} | ({"group": "Group"} if provider.default_group else {})
        found |= {"extra": "Extra JSON"} if provider.is_custom else {}
        return {name: label for name, label in found.items() if name not in taken}

    @property
    def notes(self) -> list[str]:
        stored = ["The provider stores this reply too."] if self.variant.settings.values.get("store") else []
        twin = [f"Runs the same as column {self.twin}."] if self.twin else []
        return [*self.variant.choice.notes, *self.variant.notes, *stored, *twin]

    def _control(self, name: str, text: str) -> Change:
        path = path_in(self.target, name)
        error = " ".join(map(str, self.variant.form.errors.get(path, ())))
        if not (parameter := self.target.parameters.get(path)):
            return Change(name, LONG.get(name, name).capitalize(), text, [], name in LONG, error)
        options = Row(parameter, text, "", "").options
        options += [(text, text)] if options and text and text not in dict(options) else []
        return Change(name, parameter.label, text, options, parameter.multiline or parameter.kind == "strings", error)


class Board:
    """With no columns, Compare is closed."""

    def __init__(self, bench: Bench, columns: list[Controls], comparison: Comparison | None = None) -> None:
        self.bench, self.columns, self.comparison = bench, columns, comparison

    @classmethod
    def posted(cls, bench: Bench) -> "Board":
        board = cls(bench, _read(bench.post))
        board._apply(bench.post.get("columns_edit", ""))
        for index, changes in enumerate(board.columns):
            _drop_unoffered(bench, changes)
            if added := bench.post.get(f"add_to_column.{index}"):
                variant = derive(bench.known, bench.form.settings, changes)
                changes[added] = variant.form.controls.get(added, "")
        if board.columns and not bench.restarted and (shown := bench.post.get("comparison", "")).isalnum():
            here = comparisons_of(bench.user).filter(conversation=bench.conversation, head=bench.head)
            board.comparison = here.filter(pk=shown).first()
        return board

    @cached_property
    def new(self) -> list[Message]:
        """What Send adds to the history. With an empty box, the comparison on the page is asked again."""
        typed = self.bench.results() + self.bench.draft()
        return typed or (self.comparison.messages if self.comparison else [])

    @cached_property
    def lanes(self) -> list[Lane]:
        bench = self.bench
        try:
            history, problem = [turn.message for turn in bench.base(self.new)] + self.new, ""
        except Unsendable as error:
            history, problem = [], str(error)
        variants = [derive(bench.known, bench.form.settings, changes, history) for changes in self.columns]
        named = labels([variant.settings for variant in variants], [variant.provider_name for variant in variants])
        lanes = [Lane(index, *each) for index, each in enumerate(zip(self.columns, variants, named, strict=True))]
        first_alike: dict[bytes, str] = {}
        for lane in lanes:
            lane.problem = problem or " ".join(lane.variant.problems)
            if not lane.problem and bench.form.is_valid():
                self._plan(lane)
                lane.twin = first_alike.setdefault(lane.variant.essence, lane.letter).replace(lane.letter, "")
        return lanes

    @property
    def plans(self) -> list[Plan]:
        """Of all the columns, or of none."""
        plans = [lane.plan for lane in self.lanes if lane.plan]
        return plans if len(plans) == len(self.lanes) else []

    @cached_property
    def quotes(self) -> Quotes:
        return Quotes([plan.quote for plan in self.plans])

    @property
    def full(self) -> bool:
        return len(self.columns) >= MOST

    def _plan(self, lane: Lane) -> None:
        """Another target gets the whole history as it can take it, and never this one's stored responses."""
        bench, variant = self.bench, lane.variant
        same = variant.choice.key == bench.choice.key
        path, new = (bench.base(self.new), self.new) if same else ([], variant.messages)
        try:
            lane.plan = planning.plan(bench.user, variant.choice.connection, lane.target, variant.settings, path, new)
        except Unsendable as problem:
            lane.problem = str(problem)
        if not variant.choice.connection.ready:
            lane.problem = f"{lane.target.provider.name} has no API key yet."

    def _apply(self, edit: str) -> None:
        command, _, rest = edit.partition(" ")
        place, _, name = rest.partition(" ")
        chosen = dict(zip(map(str, range(MOST)), self.columns, strict=False)).get(place)
        match command:
            case "open":
                self.columns = self.columns or [{} for _ in range(FEWEST)]
            case "close":
                self.columns = []
            case "levels":
                self.columns = self._levels()
            case "add" if self.columns and not self.full:
                self.columns.append({})
            case "remove" if len(self.columns) > FEWEST:
                self.columns = [changes for changes in self.columns if changes is not chosen]
            case "reset" if chosen:
                chosen.pop(name, None)

    def _levels(self) -> list[Controls]:
        """Thinking that is switched off would make them all alike."""
        values = self.bench.form.settings.values
        off = {path: "" for path, value in values.items() if ROLES.get(path) == "thinking" and value == "disabled"}
        return [off | changes for changes in effort_levels(self.bench.target).values()]


def _drop_unoffered(bench: Bench, changes: Controls) -> None:
    """A column's own model or format lapses when its provider changes to one that lacks it."""
    provider = bench.known.get(changes.get("provider", ""), bench.choice.connection).provider
    for axis, offered in ("model", provider.models), ("format", list(provider.paths)):
        if changes.get(axis) not in offered:
            changes.pop(axis, None)


def _read(post: QueryDict) -> list[Controls]:
    count = {str(number): number for number in range(FEWEST, MOST + 1)}.get(post.get("columns", ""), 0)
    prefixes = [f"column.{index}." for index in range(count)]
    return [
        {name.removeprefix(prefix): typed_text(str(text)) for name, text in post.items() if name.startswith(prefix)}
        for prefix in prefixes
    ]
