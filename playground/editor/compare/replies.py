"""The replies of a comparison that has been sent, as the page shows them."""

from typing import Any

from msgspec import Struct

from playground.conversations.branches import Branch
from playground.conversations.comparisons.labels import labels, letter
from playground.conversations.comparisons.versions import version_labels
from playground.conversations.models import Column, Comparison
from playground.conversations.prompting.versions import UsedVersion, used_versions
from playground.costs.ledger import totals
from playground.costs.models import LedgerEntry
from playground.costs.pricing.cost import Cost
from playground.runs.archive.records import reply_views
from playground.runs.display.contrast import contrasts
from playground.runs.display.replies import PartView, ReplyView
from playground.runs.models import Run
from playground.wire.transcript import Message

MessageView = tuple[Message, list[PartView]]


class ColumnReply(Struct, frozen=True):
    column: Column
    letter: str
    label: str
    # There is none once the conversation that continued this column has been deleted.
    reply_view: ReplyView | None
    version: UsedVersion | None
    # These are the messages that it answers, if the columns' prompts made different ones.
    own_questions: list[MessageView]


def replies_context(comparison: Comparison) -> dict[str, Any]:
    """Return the context of editor/regions/compared.html."""
    columns = list(comparison.column_set.select_related("run__entry", "run__archive").order_by("pk"))
    user = comparison.archive.owner
    all_settings = [column.settings for column in columns]
    names = version_labels(user, comparison.settings, [column.changes for column in columns])
    if not names:
        names = labels(all_settings, [column.provider_name for column in columns])
    versions = used_versions(user, all_settings)
    branch = Branch(user, comparison.conversation, comparison.head)
    asked = [branch.with_question(settings, comparison.messages) for settings in all_settings]
    common = comparison.messages
    if all(messages == asked[0] for messages in asked):
        common = asked[0]

    replies = []
    for index, column in enumerate(columns):
        own = _with_parts(f"asked{letter(index)}", asked[index][: len(asked[index]) - len(common)])
        replies.append(ColumnReply(column, letter(index), names[index], _reply_view(column), versions[index], own))
    return {
        "comparison": comparison,
        "questions": _with_parts("asked", common),
        "column_replies": replies,
        "contrasts": contrasts({reply.letter: reply.reply_view for reply in replies}),
        "unevenly_cached": _unevenly_cached_costs(columns),
        "spent": totals.of_entries(LedgerEntry.objects.filter(run__column__comparison=comparison)),
    }


def _with_parts(prefix: str, messages: list[Message]) -> list[MessageView]:
    views = []
    for number, message in enumerate(messages):
        parts = [PartView(f"{prefix}{number}", index, part) for index, part in enumerate(message.parts)]
        views.append((message, parts))
    return views


def _reply_view(column: Column) -> ReplyView | None:
    """A column that was continued is in another archive, so each one is read by itself."""
    run = _visible_run(column)
    if run is None:
        return None
    return reply_views([run])[run.pk]


def _unevenly_cached_costs(columns: list[Column]) -> dict[str, Cost]:
    """Return the reported costs by letter, but only if the cache held more for some columns than for others.

    One column can warm the cache for the next, which would rank their costs falsely.
    """
    costs = {}
    for index, column in enumerate(columns):
        run = _visible_run(column)
        if run and run.entry.cost.lines:
            costs[letter(index)] = run.entry.cost
    cached_counts = {cost.cached for cost in costs.values()}
    if len(cached_counts) > 1:
        return costs
    return {}


def _visible_run(column: Column) -> Run | None:
    if column.run is None or column.run.archive.deleted:
        return None
    return column.run
