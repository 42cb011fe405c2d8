from typing import Any

from django import template
from django.utils.html import escape
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import gettext as _

from playground.conversations.library import deletion
from playground.conversations.library.listing import ListedConversation
from playground.conversations.library.sidebar import sidebar_context

# library.css draws the button's dots, and library.js opens its dialog.
ROW = (
    '<li id="row-{id}"><a id="link-{id}" href="/c/{id}"{state} title="{title}">{title}</a>'
    '<button type="button" class="quiet" aria-label="{label}" aria-describedby="link-{id}"></button></li>'
)

register = template.Library()


@register.inclusion_tag("conversations/list.html", takes_context=True)
def conversation_list(context: template.Context) -> dict[str, Any]:
    conversation = context.get("conversation")
    return sidebar_context(context["request"], conversation.pk if conversation else "")


@register.simple_tag
def conversation_rows(conversations: list[ListedConversation], open_id: str, focused_id: str | None) -> SafeString:
    """Return the rows of the sidebar. Every page has dozens, and a template would take ten times as long."""
    label = escape(_("Manage"))
    rows = []
    for conversation in conversations:
        state = ""
        if conversation.id == open_id:
            state += ' aria-current="page"'
        if conversation.id == focused_id:
            state += " autofocus"
        rows.append(ROW.format(id=escape(conversation.id), title=escape(conversation.title), state=state, label=label))
    return mark_safe("".join(rows))


@register.inclusion_tag("conversations/deleted.html", takes_context=True)
def undo_notices(context: template.Context) -> dict[str, Any]:
    return {"deletions": deletion.recent_deletions(context["request"].user, context.get("open_id") or "")}
