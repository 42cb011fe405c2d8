"""The operations of a search: find a page of conversations, and show the message that was found."""

from typing import cast

from django.utils.safestring import SafeString
from msgspec import Struct

from playground.accounts.models import User
from playground.catalog.types import FORMATS, Format
from playground.conversations.models import Conversation, MessageNode
from playground.conversations.tree import Tree, Turn, conversations_of, show
from playground.storage.fields import plain_text

from . import index
from .excerpts import excerpt, highlight

PAGE_SIZE = 20


class Hit(Struct, frozen=True):
    conversation: Conversation
    title: SafeString
    # The message that is quoted. There is none if only the title matches.
    message_id: int | None
    excerpt: str

    @property
    def format_name(self) -> str:
        return FORMATS[cast(Format, self.conversation.format)]


class SearchResults(Struct, frozen=True):
    hits: list[Hit]
    # How many hits come before this page, and before the next one if there is one.
    start: int
    next_start: int | None
    # A search with no words and no filters finds every conversation.
    has_criteria: bool


def search_conversations(user: User, query: str, model: str = "", format: str = "", start: int = 0) -> SearchResults:
    """Return a page of the user's conversations that hold every word of the query, newest first."""
    conversations = conversations_of(user)
    if model:
        conversations = conversations.filter(model=plain_text(model))
    if format:
        conversations = conversations.filter(format=plain_text(format))
    words = index.words_of(query)
    found = index.matching(conversations, words).order_by("-updated", "pk").only("title", "model", "format", "updated")
    rows = list(found[start : start + PAGE_SIZE + 1])
    next_start = start + PAGE_SIZE if len(rows) > PAGE_SIZE else None
    return SearchResults(_hits(rows[:PAGE_SIZE], words), start, next_start, has_criteria=bool(words or model or format))


def models_in_use(user: User) -> list[str]:
    return list(conversations_of(user).order_by("model").values_list("model", flat=True).distinct())


def reveal_message(conversation: Conversation, message_id: int) -> Turn:
    """Make the conversation show a branch that holds the message, and return the message's turn."""
    tree = Tree(conversation)
    is_on_branch = any(turn.id == message_id for turn in tree.path(conversation.head_id))
    if not is_on_branch:
        show(conversation, tree, tree.leaf_under(message_id))
    return tree.turns[message_id]


def _hits(conversations: list[Conversation], words: list[str]) -> list[Hit]:
    message_ids = index.first_matches([conversation.pk for conversation in conversations], words)
    messages = index.messages_of(MessageNode.objects.filter(pk__in=message_ids.values()))
    hits = []
    for conversation in conversations:
        message_id = message_ids.get(conversation.pk)
        quoted = ""
        if message_id in messages:
            quoted = excerpt(index.text_of(messages[message_id]), words)
        hits.append(Hit(conversation, highlight(conversation.title, words), message_id, quoted))
    return hits
