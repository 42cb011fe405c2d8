"""Compare's columns before they are sent. Each is the main screen's settings with changes of its own."""

from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property

from django.http import QueryDict
from django.utils.translation import gettext_lazy
from msgspec import Struct

from playground.catalog.target import Target
from playground.catalog.types import FORMATS
from playground.conversations.comparisons.comparing import PlannedColumn, comparisons_of, plan_column
from playground.conversations.comparisons.labels import labels, letter
from playground.conversations.comparisons.variants import TARGET_FIELDS, VERSION_FIELD, Changes, effort_levels, path_in
from playground.conversations.comparisons.versions import derive_column, version_labels
from playground.conversations.models import Comparison
from playground.conversations.prompting.versions import listed_versions
from playground.conversations.tree import Turn
from playground.costs.pricing.quote import Quotes, likely_cost
from playground.editor.fields import labelled_options
from playground.editor.forms import typed_text
from playground.editor.state import EditorState, format_choices
from playground.runs.execution.plans import Plan
from playground.wire.formats.base import Unsendable
from playground.wire.requests.fields import write_field
from playground.wire.transcript import Message

FEWEST_COLUMNS = 2
MOST_COLUMNS = 4

# A column can change these fields as well as the parameters.
FIELD_LABELS = {
    "system": gettext_lazy("System prompt"),
    "tools": gettext_lazy("Tools"),
    "group": gettext_lazy("Group"),
    "extra": gettext_lazy("Extra JSON"),
}
# Every column has a list for each of these.
LISTED_FIELDS = (VERSION_FIELD, *TARGET_FIELDS)
MULTILINE_FIELDS = ("system", "tools", "extra")


class ChangeField(Struct, frozen=True):
    """One of a column's own controls."""

    name: str
    label: str
    text: str
    options: list[tuple[str, str]]
    multiline: bool
    has_error: bool


@dataclass(frozen=True)
class ColumnView:
    index: int
    planned: PlannedColumn
    label: str
    # This is the letter of an earlier column that runs the same, if there is one.
    same_as: str

    @property
    def letter(self) -> str:
        return letter(self.index)

    @property
    def target(self) -> Target:
        return self.planned.variant.selection.target

    @property
    def format_name(self) -> str:
        return FORMATS[self.target.format]

    @property
    def format_choices(self) -> list[tuple[str, str]]:
        return format_choices(self.target.provider)

    @cached_property
    def controls(self) -> list[ChangeField]:
        changes = self.planned.changes
        return [self._control(name, text) for name, text in changes.items() if name not in LISTED_FIELDS]

    @property
    def changeable(self) -> dict[str, str]:
        """Return the labels of the fields that the column does not change yet, by name."""
        found = {"system": _field_label("system")}
        found |= {path: parameter.label for path, parameter in self.target.parameters.items()}
        found["tools"] = _field_label("tools")
        if self.target.provider.default_group:
            found["group"] = _field_label("group")
        if self.target.provider.is_custom:
            found["extra"] = _field_label("extra")
        taken = {path_in(self.target, name) for name in self.planned.changes}
        return {name: label for name, label in found.items() if name not in taken}

    def _control(self, name: str, text: str) -> ChangeField:
        path = path_in(self.target, name)
        has_error = path in self.planned.variant.errors
        parameter = self.target.parameters.get(path)
        if parameter is None:
            return ChangeField(name, _field_label(name), text, [], name in MULTILINE_FIELDS, has_error)
        options = labelled_options(parameter)
        if options and text and text not in dict(options):
            options.append((text, text))
        multiline = parameter.multiline or parameter.kind == "strings"
        return ChangeField(name, parameter.label, text, options, multiline, has_error)


class ColumnSet:
    """The columns on the main screen. With none, Compare is closed."""

    def __init__(self, editor: EditorState, changes: list[Changes], comparison: Comparison | None = None) -> None:
        self.editor = editor
        self.changes = changes
        # This is the comparison whose replies are on the page.
        self.comparison = comparison

    @classmethod
    def posted(cls, editor: EditorState) -> "ColumnSet":
        """Return the posted columns, after the edit that the post asks for."""
        post = editor.post
        column_set = cls(editor, _read_changes(post))
        column_set._apply(post.get("columns_edit", ""))
        for index, changes in enumerate(column_set.changes):
            _drop_unoffered(editor, changes)
            added = post.get(f"add_to_column.{index}")
            if added:
                variant = derive_column(editor.branch, editor.form.settings, changes)
                changes[added] = write_field(variant.selection.target, variant.settings, added)
        comparison_id = post.get("comparison", "")
        if column_set.changes and not editor.restarted and comparison_id.isalnum():
            here = comparisons_of(editor.branch.user).filter(conversation=editor.conversation, head=editor.branch.head)
            column_set.comparison = here.filter(pk=comparison_id).first()
        return column_set

    @property
    def is_open_or_closing(self) -> bool:
        return bool(self.changes or self.editor.post.get("columns_edit"))

    @property
    def has_left_comparison(self) -> bool:
        """Return whether the page shows a comparison's replies that no longer belong on it."""
        return bool(self.editor.post.get("comparison")) and self.comparison is None

    @cached_property
    def messages(self) -> list[Message]:
        """Return what Send adds to the history. With an empty box, the comparison on the page is asked again."""
        typed = self.editor.draft.messages()
        if typed or not self.comparison:
            return typed
        return self.comparison.messages

    @property
    def question_to_repeat(self) -> Turn | None:
        """Return the last user message, if it has an answer and no column's prompt has a new question."""
        path = self.editor.branch.path
        if self.messages or not path or not path[-1].reply:
            return None
        planned = [column.planned for column in self.columns]
        if any(column.messages or not column.variant.settings.question for column in planned):
            return None
        return next((turn for turn in reversed(path) if turn.message.role == "user"), None)

    @cached_property
    def columns(self) -> list[ColumnView]:
        planned = [self._plan(changes) for changes in self.changes]
        variants = [column.variant for column in planned]
        names = version_labels(self.editor.branch.user, self.editor.form.settings, self.changes)
        if not names:
            names = labels([each.settings for each in variants], [each.provider_name for each in variants])
        letters_by_key: dict[bytes, str] = {}
        views = []
        for index, column in enumerate(planned):
            same_as = ""
            if column.plan:
                key = column.variant.equivalence_key
                same_as = letters_by_key.get(key, "")
                letters_by_key.setdefault(key, letter(index))
            views.append(ColumnView(index, column, names[index], same_as))
        return views

    @cached_property
    def versions(self) -> dict[str, str]:
        """Return the labels of the versions that a column can start from, by key."""
        return listed_versions(self.editor.branch.user, {changes.get(VERSION_FIELD, "") for changes in self.changes})

    @property
    def plans(self) -> list[Plan]:
        """Return the plans of all the columns, or none if one of them cannot be built."""
        plans = [column.planned.plan for column in self.columns if column.planned.plan]
        if len(plans) < len(self.columns):
            return []
        return plans

    @cached_property
    def quotes(self) -> Quotes:
        return Quotes([plan.quote for plan in self.plans])

    @cached_property
    def likely_amount(self) -> Decimal | None:
        """Return the likely cost of all the columns together, or None if that of one is not known."""
        costs = [likely_cost(self.editor.branch.user, quote) for quote in self.quotes.each]
        if not costs or None in costs:
            return None
        return sum((cost.amount for cost in costs if cost), Decimal())

    @property
    def is_full(self) -> bool:
        return len(self.changes) >= MOST_COLUMNS

    def _plan(self, changes: Changes) -> PlannedColumn:
        """While the form or the draft has an error, a column has no plan, because it would not be what is sent."""
        form = self.editor.form
        try:
            planned = plan_column(self.editor.branch, form.settings, self.messages, changes)
        except Unsendable as error:
            variant = derive_column(self.editor.branch, form.settings, changes)
            return PlannedColumn(changes, variant, None, [error.phrase])
        if not form.is_valid():
            return replace(planned, plan=None)
        return planned

    def _apply(self, edit: str) -> None:
        command, _, rest = edit.partition(" ")
        position, _, name = rest.partition(" ")
        chosen = {str(index): changes for index, changes in enumerate(self.changes)}.get(position)
        match command:
            case "open":
                self.changes = self.changes or [{} for _ in range(FEWEST_COLUMNS)]
            case "close":
                self.changes = []
            case "levels":
                self.changes = self._effort_levels()
            case "add" if self.changes and not self.is_full:
                self.changes.append({})
            case "remove" if len(self.changes) > FEWEST_COLUMNS:
                self.changes = [changes for changes in self.changes if changes is not chosen]
            case "reset" if chosen:
                chosen.pop(name, None)

    def _effort_levels(self) -> list[Changes]:
        """Thinking is switched back on, because without it the levels would all be alike."""
        target = self.editor.target
        unset: Changes = {}
        if target.is_thinking_disabled(self.editor.form.settings.values):
            unset = dict.fromkeys(target.values_without_thinking, "")
        return [unset | changes for changes in effort_levels(target).values()]


def _field_label(name: str) -> str:
    return str(FIELD_LABELS.get(name, name))


def _drop_unoffered(editor: EditorState, changes: Changes) -> None:
    """A column's own model or format lapses when its provider changes to one that lacks it."""
    connection = editor.selection.connection
    if changes.get(VERSION_FIELD):
        version_only = {VERSION_FIELD: changes[VERSION_FIELD]}
        connection = derive_column(editor.branch, editor.form.settings, version_only).selection.connection
    else:
        changes.pop(VERSION_FIELD, None)
    provider = editor.connections.get(changes.get("provider", ""), connection).provider
    for name, offered in ("model", provider.models), ("format", list(provider.paths)):
        if changes.get(name) not in offered:
            changes.pop(name, None)


def _read_changes(post: QueryDict) -> list[Changes]:
    allowed_counts = {str(count): count for count in range(FEWEST_COLUMNS, MOST_COLUMNS + 1)}
    count = allowed_counts.get(post.get("columns", ""), 0)
    return [_controls_with_prefix(post, f"column.{index}.") for index in range(count)]


def _controls_with_prefix(post: QueryDict, prefix: str) -> Changes:
    return {name.removeprefix(prefix): typed_text(str(text)) for name, text in post.items() if name.startswith(prefix)}
