"""Lists and searches the team's items. The one that was listed last is first."""

from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from functools import cache
from typing import Any

from django.db.models import CharField, ExpressionWrapper, F, Field, QuerySet, TextField, Value
from django.db.models.functions import Cast, Concat
from django.utils.text import Truncator
from msgspec import Struct

from playground.accounts.models import User
from playground.conversations.search.index import fold, words_of
from playground.storage.prepared import prepared

from .kinds import KINDS, Kind

LONGEST_TITLE = 160
LONGEST_NOTE = 200

# An item's kind and its id, and then whatever else the query needed.
Key = tuple[Any, ...]


class ListedItem(Struct, frozen=True):
    kind: Kind
    item: Any
    is_new: bool

    @property
    def title(self) -> str:
        return _shortened(getattr(self.item, "title", None) or self.item.name, LONGEST_TITLE)

    @property
    def note(self) -> str:
        return _shortened(getattr(self.item, "note", None) or "", LONGEST_NOTE)


def find_keys(kinds: Sequence[Kind], query: str) -> list[Key]:
    """Return the keys of the items that have every word of the query in their title, note or owner's name."""
    words = words_of(query)
    keys = _query_for_keys(tuple(kind.name for kind in kinds), with_text=bool(words))()
    if not words:
        return keys
    # The search is here because SQLite ignores the case of ASCII letters only.
    matching = [(key, fold(key[-1])) for key in keys]
    for word in words:
        matching = [(key, text) for key, text in matching if word in text]
    return [key for key, _text in matching]


def load_items(user: User, keys: Iterable[Key], since: datetime) -> list[ListedItem]:
    """Return the items in the order of the keys, with a query for each kind. One that has just gone is left out."""
    wanted = [(name, id) for name, id, *_rest in keys]
    loaded = {}
    for kind in KINDS.values():
        ids = [id for name, id in wanted if name == kind.name]
        if not ids:
            continue
        for item in _items_with_names(kind.name).filter(pk__in=ids):
            is_new = item.listed > since and item.lister_name != user.username
            loaded[kind.name, str(item.pk)] = ListedItem(kind, item, is_new)
    return [loaded[key] for key in wanted if key in loaded]


def _shortened(text: str, length: int) -> str:
    """Return at most `length` characters. A short text skips Django's truncator, which is slow even then."""
    if len(text) <= length:
        return text
    return Truncator(text).chars(length)


@cache
def _items_with_names(kind_name: str) -> QuerySet[Any]:
    """Return a query for the kind's items, each with the names of its owner and of the member who listed it.

    All requests share this query. Filter it before reading it, or it would keep its rows for good.
    """
    kind = KINDS[kind_name]
    items = kind.team_items().select_related(None).defer(*kind.large_fields).order_by()
    named: QuerySet[Any] = items.annotate(
        owner_name=F(f"{kind.owner_field}__username"),
        is_owner_active=F(f"{kind.owner_field}__is_active"),
        lister_name=F(f"{kind.lister_field}__username"),
    )
    return named


@cache
def _query_for_keys(kind_names: tuple[str, ...], with_text: bool) -> Callable[[], list[Key]]:
    first, *others = [_keys_of(KINDS[name], with_text) for name in kind_names]
    return prepared(lambda: first.union(*others, all=True).order_by("-order"))


def _keys_of(kind: Kind, with_text: bool) -> QuerySet[Any, Key]:
    # The time only orders the keys. As a plain field, Django does not spend time on giving it a time zone.
    items = kind.team_items().annotate(order=ExpressionWrapper(F("listed"), Field()))
    columns: list[Any] = [Value(kind.name), Cast("pk", CharField()), "order"]
    if with_text:
        parts: list[Any] = [f"{kind.owner_field}__username"]
        for field in (kind.title_field, *kind.detail_fields):
            parts += [Value(" "), field]
        columns.append(Concat(*parts, output_field=TextField()))
    keys: QuerySet[Any, Key] = items.order_by().values_list(*columns)
    return keys
