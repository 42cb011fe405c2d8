"""Responses that draw the main screen, or redraw some of its regions in place."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.functional import SimpleLazyObject
from django_htmx.http import push_url, replace_url

from playground.catalog.types import FORMATS
from playground.conversations.importing import review_findings
from playground.conversations.library.examples import examples_for
from playground.conversations.mocks import MAX_ROUNDS
from playground.conversations.wording import COLUMN_REFUSED
from playground.language.phrases import Phrase
from playground.runs.wording import NO_API_KEY

from . import thread
from .compare.columns import ColumnSet
from .first_key import KeyOffer
from .prompt.pane import PromptPane
from .state import EditorState

# Each region is a template in templates/editor/regions/.
DRAFT = ("notices", "later", "estimate", "wire", "first_key")
FORM = ("target", "parameters", "prompt", "examples", "origin", *DRAFT)
BRANCH = ("turns", "state", "actions", "total", "after_turns")


def page(request: HttpRequest, editor: EditorState, template: str = "editor/main.html", **more: Any) -> HttpResponse:
    return render(request, template, _context(editor, FORM + BRANCH, more.get("column_set")) | more)


def redraw(
    request: HttpRequest,
    editor: EditorState,
    regions: tuple[str, ...] = FORM,
    column_set: ColumnSet | None = None,
    **more: Any,
) -> HttpResponse:
    """Draw these regions, and any others that must change with them.

    An `outcome` or a `failure` in `more` is shown beside Send. Compare's columns are read from the post unless given.
    """
    column_set = column_set or ColumnSet.posted(editor)
    if editor.restarted:
        regions = (*FORM, *BRANCH, "outcome", "format_change", *regions)
    # An import's findings follow the history as well as the settings.
    if "state" in regions:
        regions += ("origin",)
    # The columns follow the same settings and draft as the estimate.
    if "estimate" in regions and column_set.is_open_or_closing:
        regions += ("columns",)
    if column_set.has_left_comparison:
        regions += ("columns", "compared")

    context = _context(editor, tuple(dict.fromkeys(regions)), column_set) | more
    # The notice that asks for the key also reports this refusal, so that there is one message.
    context["is_refused_for_key"] = _is_refused_for_key(editor, more.get("failure"))
    response = render(request, "editor/regions.html", context)
    # Back has nothing to return to when one unsaved conversation takes the place of another.
    involves_saved_page = editor.conversation or editor.post.get("head") or editor.post.get("comparison")
    if editor.restarted and involves_saved_page:
        push_url(response, editor.address)
    elif editor.restarted or column_set.has_left_comparison:
        replace_url(response, editor.address)
    return response


def _context(editor: EditorState, regions: tuple[str, ...], column_set: ColumnSet | None) -> dict[str, Any]:
    branch = editor.branch
    conversation = branch.conversation
    context: dict[str, Any] = {
        "editor": editor,
        "branch": branch,
        "form": editor.form,
        "conversation": conversation,
        "regions": regions,
        "examples": SimpleLazyObject(lambda: examples_for(editor.target)),
        "formats": FORMATS,
        "mock_rounds": MAX_ROUNDS,
        "column_set": column_set,
        "key_offer": KeyOffer(editor.connections, editor.post.get("key_provider", "")),
    }
    if "prompt" in regions:
        columns = column_set.columns if column_set else []
        column_settings = [column.planned.variant.settings for column in columns]
        context["prompt"] = PromptPane(branch.user, editor.form.settings, column_settings)
    if "turns" in regions or "reply_versions" in regions:
        context["turn_views"] = thread.turn_views(branch.user, branch.tree, branch.path)
    if "origin" in regions and conversation and conversation.origin:
        findings = review_findings(branch, editor.form.settings, editor.target)
        has_replies = any(turn.run_id for turn in branch.tree.turns.values())
        context["reviewed_findings"] = findings
        context["opens_on_findings"] = bool(findings) and not has_replies
    if conversation and any(turn.reply for turn in branch.tree.turns.values()):
        context["total"] = SimpleLazyObject(lambda: thread.total_cost(conversation))
    return context


def _is_refused_for_key(editor: EditorState, failure: object) -> bool:
    """Return whether the request, or a column of a comparison, was refused because the chosen provider has no key."""
    if isinstance(failure, Phrase) and failure.code == COLUMN_REFUSED.code:
        failure = failure.arguments["problem"]
    connection = editor.selection.connection
    return not connection.ready and failure == NO_API_KEY(provider=connection.provider.name)
