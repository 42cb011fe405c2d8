"""A member's conversations in pages: the pinned ones first, and then the others by day."""

from collections.abc import Callable
from datetime import date, datetime, timedelta, tzinfo
from functools import lru_cache, partial
from itertools import groupby, starmap
from typing import Any

from django.db.models import QuerySet
from msgspec import Struct

from playground.accounts.models import User
from playground.conversations.models import Conversation
from playground.conversations.tree import conversations_of
from playground.storage.prepared import prepared

PAGE_SIZE = 40


class ListedConversation(Struct, frozen=True):
    id: str
    title: str
    pinned: bool
    updated: datetime


class ConversationGroup(Struct, frozen=True):
    # The day of the last change, or None for the pinned conversations.
    day: date | None
    conversations: list[ListedConversation]
    began_on_earlier_page: bool


class ConversationList(Struct, frozen=True):
    groups: list[ConversationGroup]
    today: date
    # How many conversations come before this page, and before the next one if there is one.
    start: int
    next_start: int | None

    @property
    def yesterday(self) -> date:
        return self.today - timedelta(days=1)

    @property
    def first_older_id(self) -> str | None:
        """Return the id of the first conversation if this page follows another. Its row takes the focus."""
        if not (self.start and self.groups):
            return None
        return self.groups[0].conversations[0].id


def in_listed_order(user: User | int) -> QuerySet[Conversation]:
    return conversations_of(user).order_by("-pinned", "-updated", "pk")


def list_conversations(user: User, zone: tzinfo, start: int = 0, size: int = PAGE_SIZE) -> ConversationList:
    """Return the `size` conversations that follow the first `start`. Days are those of the reader's time zone."""
    day_of = partial(_listed_day, zone)
    # One more row is read on each side, to know whether a group continues and whether there is a next page.
    query = _query_for_rows(max(start - 1, 0), start + size + 1)
    rows = list(starmap(ListedConversation, query(user.pk)))
    days_before = []
    if start and rows:
        days_before.append(day_of(rows.pop(0)))

    groups = []
    for day, conversations in groupby(rows[:size], day_of):
        groups.append(ConversationGroup(day, list(conversations), began_on_earlier_page=day in days_before))
    next_start = start + size if len(rows) > size else None
    return ConversationList(groups, datetime.now(zone).date(), start, next_start)


def list_of_one(conversation: Conversation, zone: tzinfo) -> ConversationList:
    row = ListedConversation(conversation.pk, conversation.title, conversation.pinned, conversation.updated)
    group = ConversationGroup(_listed_day(zone, row), [row], began_on_earlier_page=False)
    return ConversationList([group], datetime.now(zone).date(), start=0, next_start=None)


def latest_target(user: User) -> tuple[str, str, str]:
    """Return the provider, format and model of the conversation that changed last, or empty names if there is none."""
    targets = conversations_of(user).order_by("-updated").values_list("provider", "format", "model")
    return targets.first() or ("", "", "")


def set_pinned(conversation: Conversation, pinned: bool) -> None:
    conversation.pinned = pinned
    conversation.save(update_fields=["pinned"])


@lru_cache(8)
def _query_for_rows(start: int, stop: int) -> Callable[[int], list[Any]]:
    columns = ListedConversation.__struct_fields__
    return prepared(lambda user_id: in_listed_order(user_id).values_list(*columns)[start:stop])


def _listed_day(zone: tzinfo, conversation: ListedConversation) -> date | None:
    if conversation.pinned:
        return None
    return conversation.updated.astimezone(zone).date()
