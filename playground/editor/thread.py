"""The messages of a branch, as the page draws them."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import Any

from django.db.models import QuerySet
from django.utils.translation import gettext as _
from msgspec import Struct

from playground.accounts.models import User
from playground.catalog.target import Target
from playground.catalog.types import Values
from playground.conversations.models import Conversation
from playground.conversations.prompting.versions import UsedVersion, used_versions
from playground.conversations.selection import select
from playground.conversations.tree import Tree, Turn
from playground.costs.ledger import totals
from playground.costs.models import LedgerEntry
from playground.costs.pricing.cost import Cost
from playground.language.numbers import local_number
from playground.providers.registry import Connection, load_connections
from playground.runs.archive.records import reply_views
from playground.runs.display.replies import PartView, ReplyView
from playground.runs.models import Run, StoredResponse
from playground.storage.prepared import prepared
from playground.wire.requests.settings import SettingChange, Settings, differences
from playground.wire.transcript import ToolCall, unanswered_calls

# A page starts with this many messages. Earlier ones load when the reader scrolls up to them.
WINDOW = 40
# After a reply hits its output limit, the limit that is offered is this many times higher, and at least this high.
LIMIT_FACTOR = 4
LOWEST_RAISED_LIMIT = 4096
# A request can end for these causes because the provider refused its stored id.
STORED_ID_CAUSES = ("invalid", "not_found", "forbidden", "provider")


class Remedy(Struct, frozen=True):
    """A button that sets one control."""

    label: str
    path: str
    value: str


@dataclass
class TurnView:
    turn: Turn
    # The ids of the messages that share its parent, with its own among them.
    siblings: list[int]
    # Few turns need the providers, so they are loaded when one asks.
    connections: Callable[[], dict[str, Connection]]
    # The calls in this message that still need a result.
    awaiting: list[ToolCall] = field(default_factory=list)
    # In a message that no run made, calls are checked against the tools of these settings.
    settings: Settings | None = None
    # The rest is only for a run's reply.
    reply_view: ReplyView | None = None
    changes: list[SettingChange] = field(default_factory=list)
    version: UsedVersion | None = None
    stored: StoredResponse | None = None
    continues_stored: bool = False

    @property
    def parts(self) -> list[PartView]:
        prefix = f"m{self.turn.id}"
        return [PartView(prefix, index, part, self.settings) for index, part in enumerate(self.turn.message.parts)]

    @property
    def branch_number(self) -> int:
        return self.siblings.index(self.turn.id) + 1

    @property
    def previous_sibling(self) -> int | None:
        if self.branch_number == 1:
            return None
        return self.siblings[self.branch_number - 2]

    @property
    def next_sibling(self) -> int | None:
        if self.branch_number == len(self.siblings):
            return None
        return self.siblings[self.branch_number]

    @cached_property
    def remedies(self) -> list[Remedy]:
        """Return the changes that would help a reply that hit its output limit."""
        if not (self.reply_view and self._cause.startswith("length")):
            return []
        settings = self.reply_view.settings
        target = select(self.connections(), settings.provider, settings.format, settings.model).target
        remedies = [_higher_limit(target, settings.values)]
        if self.turn.message.reasoning:
            remedies.append(_lower_effort(target, settings.values))
        return [remedy for remedy in remedies if remedy]

    @property
    def offers_local_history(self) -> bool:
        return self.continues_stored and self._cause in STORED_ID_CAUSES

    @property
    def _cause(self) -> str:
        return self.turn.reply.ending.cause if self.turn.reply else ""


def turn_views(user: User, tree: Tree, path: list[Turn], count: int = WINDOW, is_head: bool = True) -> list[TurnView]:
    """Return the last `count` turns of the path, in a constant number of queries.

    Calls can be answered only if `is_head` says that the path reaches the end of the branch.
    """
    turns = path[-count:]
    previous_runs = _previous_runs(tree, path)
    runs = _load_runs(tree, turns, previous_runs)
    replies = reply_views(runs.values())
    last_caller = next((turn for turn in reversed(path) if turn.message.role != "tool"), None)
    versions = dict(zip(replies, used_versions(user, [reply.settings for reply in replies.values()]), strict=True))
    connections = cache(load_connections)

    views = []
    for turn in turns:
        view = TurnView(turn, tree.children[turn.parent_id], connections)
        if is_head and turn is last_caller:
            view.awaiting = unanswered_calls([each.message for each in path])
        if turn.run_id:
            previous_reply = replies.get(previous_runs[turn.run_id] or "")
            _add_reply(view, runs[turn.run_id], replies[turn.run_id], previous_reply)
            view.version = versions[turn.run_id]
        else:
            view.settings = tree.settings
        views.append(view)
    return views


def total_cost(conversation: Conversation) -> totals.Total:
    """Return the cost of all branches, because each one was billed."""
    return totals.of_subtotals(_subtotals(conversation.archive_id))


@prepared
def _subtotals(archive_id: int) -> QuerySet[LedgerEntry, Any]:
    return totals.subtotals_of(LedgerEntry.objects.filter(run__archive=archive_id))


@prepared
def _runs_with_entries(ids: list[str]) -> QuerySet[Run]:
    runs = Run.objects.filter(pk__in=ids).select_related("entry", "stored")
    return runs.defer("body_refs", "head", "envelope", "reply")


def _add_reply(view: TurnView, run: Run, reply_view: ReplyView, previous_reply: ReplyView | None) -> None:
    if view.turn.streaming:
        # A run that has ended since the tree was read is drawn as the tree has it. The page then gets its ending.
        reply_view = replace(reply_view, reply=None, cost=Cost(pending=True))
    else:
        view.stored = getattr(run, "stored", None)
    view.reply_view = reply_view
    view.continues_stored = run.continues_stored
    if previous_reply:
        view.changes = differences(previous_reply.settings, reply_view.settings)


def _load_runs(tree: Tree, turns: list[Turn], previous_runs: dict[str, str | None]) -> dict[str, Run]:
    """Return the runs of these turns, and the run before each of them, by id."""
    # The tree has read the replies already, and one can be very large.
    replies = {turn.run_id: turn.reply for turn in turns if turn.run_id}
    ids = {*replies, *filter(None, (previous_runs[id] for id in replies))}
    runs = {id: run for id, run in tree.started_runs.items() if id in ids}
    missing_ids = ids - runs.keys()
    if missing_ids:
        runs |= {run.pk: run for run in _runs_with_entries(list(missing_ids))}
    for run in runs.values():
        run.reply = replies.get(run.pk)
    return runs


def _previous_runs(tree: Tree, path: list[Turn]) -> dict[str, str | None]:
    """Return for each run the one before it: the attempt that it replaced, or else the last run on its branch."""
    previous_runs: dict[str, str | None] = {}
    last_on_branch = None
    for turn in path:
        if turn.run_id is None:
            continue
        previous_runs[turn.run_id] = last_on_branch
        for sibling in tree.children[turn.parent_id]:
            if sibling < turn.id and tree.turns[sibling].run_id:
                previous_runs[turn.run_id] = tree.turns[sibling].run_id
        last_on_branch = turn.run_id
    return previous_runs


def _higher_limit(target: Target, values: Values) -> Remedy | None:
    parameter = target.with_role("max_output")
    if parameter is None:
        return None
    limit = values.get(parameter.path)
    higher = target.model.max_output
    if isinstance(limit, int):
        if limit >= higher:
            return None
        higher = min(max(LIMIT_FACTOR * limit, LOWEST_RAISED_LIMIT), higher)
    return Remedy(_("Raise the limit to %(limit)s") % {"limit": local_number(higher)}, parameter.path, str(higher))


def _lower_effort(target: Target, values: Values) -> Remedy | None:
    parameter = target.with_role("effort")
    low = target.low_effort
    if parameter is None or low is None or values.get(parameter.path) == low:
        return None
    return Remedy(_("Use effort %(effort)s") % {"effort": low}, parameter.path, low)
