"""The Import dialog, a finding's fix button, and opening a conversation in another format."""

from contextlib import suppress

from django.contrib import messages
from django.http import Http404, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRedirect

from playground.accounts.access import MemberRequest, takes_long_text
from playground.catalog.types import FORMATS
from playground.conversations import importing, tree
from playground.conversations.branches import Branch
from playground.conversations.importing import AmbiguousFormat, ImportChoices, ImportPreview
from playground.editor import screen
from playground.editor.state import EditorState
from playground.language.phrases import UserError
from playground.wire.importing.pasting.source import expect_paste


@takes_long_text
def dialog(request: MemberRequest) -> HttpResponse:
    """Show the dialog. A post checks the pasted text, or imports it if `confirm` is set."""
    if request.method != "POST":
        expect_paste()
        return render(request, "editor/import.html")
    text = request.POST.get("source", "")
    is_confirmed = "confirm" in request.POST
    if not text.strip() and not is_confirmed:
        return render(request, "editor/import_report.html")

    for read_paste in request.runtime.slots.paste_readers:
        response: HttpResponse | None = read_paste(request, text, is_confirmed)
        if response:
            return response

    choices = _posted_choices(request.POST)
    try:
        if is_confirmed:
            # The preview asks which format is meant.
            with suppress(AmbiguousFormat):
                conversation = importing.import_pasted(request.user, text, choices)
                return HttpResponseClientRedirect(conversation.get_absolute_url())
        preview = importing.check_pasted(text, choices)
    except UserError as error:
        return render(request, "editor/import_report.html", {"error": error.phrase})
    return _render_preview(request, preview, choices)


@takes_long_text
@require_POST
def fix(request: MemberRequest, id: str, finding: str) -> HttpResponse:
    conversation = get_object_or_404(tree.conversations_of(request.user), pk=id)
    target = EditorState.of(Branch.shown_in(conversation), conversation.settings).target
    head = request.POST.get("head", "")
    try:
        added_branch = importing.apply_fix(conversation, target, finding, int(head) if head.isdecimal() else None)
    except UserError as error:
        messages.warning(request, str(error))
    else:
        if added_branch:
            messages.success(
                request, _("The fixed history is a new branch. Press ‹ beside the message to see the original.")
            )
    return HttpResponseClientRedirect(conversation.get_absolute_url())


@takes_long_text
@require_POST
def open_in(request: MemberRequest, format: str) -> HttpResponse:
    editor = EditorState.posted(request.user, request.POST)
    if not importing.providers_with_format(editor.branch, format):
        raise Http404
    if not editor.form.is_valid():
        failure = _("Fix the settings that are marked first.")
        return screen.redraw(request, editor, (*screen.FORM, "outcome"), failure=failure)
    conversation = importing.open_in_format(editor.branch, editor.form.settings, format)
    return HttpResponseClientRedirect(conversation.get_absolute_url())


def _posted_choices(post: QueryDict) -> ImportChoices:
    """Read the dialog's controls. `provider` and `model` come from the editor behind it."""
    return ImportChoices(
        format=post.get("to_format", ""),
        provider=post.get("to_provider", ""),
        model=post.get("to_model", ""),
        accepted=post.getlist("accept"),
        default_provider=post.get("provider", ""),
        default_model=post.get("model", ""),
    )


def _render_preview(request: MemberRequest, preview: ImportPreview, choices: ImportChoices) -> HttpResponse:
    context = {
        "preview": preview,
        "reviewed_findings": preview.reviewed_findings,
        "choices": choices,
        "formats": {format: FORMATS[format] for format in preview.formats},
        "which_format": importing.WHICH_FORMAT(),
    }
    if preview.target:
        context["format_label"] = FORMATS[preview.target.format]
    return render(request, "editor/import_report.html", context)
