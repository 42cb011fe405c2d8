from typing import Any

from django import template

from ..library import listing

register = template.Library()


@register.inclusion_tag("conversations/list.html", takes_context=True)
def conversation_list(context: template.Context) -> dict[str, Any]:
    conversation = context.get("conversation")
    return listing(context["request"], conversation.pk if conversation else "")
