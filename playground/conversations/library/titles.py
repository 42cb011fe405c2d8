"""A conversation's title. An automatic one quotes the first user message, until somebody renames the conversation."""

from collections.abc import Iterable, Iterator

from django.db import transaction
from django.utils.text import Truncator
from django.utils.translation import gettext as _
from msgspec import Struct

from playground.conversations.models import LONGEST_TITLE, Conversation
from playground.conversations.search import index
from playground.language.phrases import UserError, Wording
from playground.storage.fields import plain_text
from playground.wire.transcript import Message

QUOTED_CHARACTERS = 60
# Only the start of a long message is read.
CHARACTERS_READ = 2000
# Django's own mark depends on the language, and a quotation must not.
TRUNCATED = "%(truncated_text)s…"
# Not translated: an exported file does not say whether its title is automatic, and an English copy ends with this.
COPY_MARK_IN_FILES = " (copy)"

INVALID_TITLE = Wording("invalid_title", "A conversation needs a title of up to %(limit)s characters.")


class Title(Struct, frozen=True):
    text: str
    is_automatic: bool


def quote_text(text: str, length: int = QUOTED_CHARACTERS) -> str:
    """Return the start of the text on one line."""
    one_line = plain_text(" ".join(text[:CHARACTERS_READ].split()))
    return _shortened(one_line, length, LONGEST_TITLE)


def quote_first_message(messages: Iterable[Message]) -> str:
    """Return the start of the first user message that has text, or an empty string if there is none."""
    for message in messages:
        if message.role == "user" and message.text.strip():
            return quote_text(message.text)
    return ""


def automatic_title(messages: Iterable[Message]) -> Title:
    return Title(quote_first_message(messages) or default_title(), is_automatic=True)


def default_title() -> str:
    return _("Untitled")


def title_for_copy(original: Conversation) -> Title:
    return Title(_as_copy(original.title), original.has_automatic_title)


def typed_title(conversation: Conversation, text: str) -> Title:
    """Return a title that a person typed for the conversation. Raise `UserError` if it is empty or too long."""
    text = plain_text(" ".join(text.split()))
    if not 0 < len(text) <= LONGEST_TITLE:
        raise UserError(INVALID_TITLE(limit=LONGEST_TITLE))
    if text == conversation.title:
        return Title(text, conversation.has_automatic_title)
    return Title(text, is_automatic=text == quote_first_message(_user_messages(conversation)))


def imported_title(text: str, messages: Iterable[Message]) -> Title:
    """Return a title that a file brought. It is automatic if it only quotes the first message, or a copy of that."""
    quotation = quote_first_message(messages)
    if not quotation:
        return Title(text, is_automatic=False)
    is_copy = text.startswith((quotation + COPY_MARK_IN_FILES, _as_copy(quotation)))
    return Title(text, is_automatic=text == quotation or is_copy)


@transaction.atomic
def rename(conversation: Conversation, text: str) -> None:
    """Raise `UserError` if the title is empty or too long."""
    title = typed_title(conversation, text)
    conversation.title = title.text
    conversation.has_automatic_title = title.is_automatic
    conversation.save(update_fields=["title", "has_automatic_title"])
    index.replace_title(conversation)


def _as_copy(text: str) -> str:
    template = _("%(title)s (copy)")
    room = LONGEST_TITLE - len(template % {"title": ""})
    return template % {"title": _shortened(text, room, room)}


def _user_messages(conversation: Conversation) -> Iterator[Message]:
    """Yield them one at a time, oldest first, because each can be large and usually only the first is needed."""
    nodes = conversation.nodes.filter(role="user").order_by("pk")
    for id in list(nodes.values_list("pk", flat=True)):
        yield Message("user", nodes.values_list("parts", flat=True).get(pk=id))


def _shortened(text: str, length: int, most_code_points: int) -> str:
    """Combining marks do not count towards `length`, but they do take room in the column."""
    return Truncator(text).chars(length, TRUNCATED)[:most_code_points]
