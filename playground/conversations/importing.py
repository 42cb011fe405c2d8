"""A pasted request, or a conversation in another format, becomes a new conversation. Nothing is sent."""

from dataclasses import dataclass

from django.db import transaction
from django.http import Http404, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRedirect

from playground.accounts.access import MemberRequest
from playground.accounts.models import User
from playground.catalog.target import Target, resolve
from playground.catalog.types import FORMATS, Format, Provider
from playground.providers.registry import connections
from playground.runs import pictures
from playground.wire.importing import source
from playground.wire.importing.carry import carry
from playground.wire.importing.check import load, model_of
from playground.wire.importing.findings import Finding, Loaded
from playground.wire.transcript import Image, Json

from . import screen, tree
from .bench import Bench
from .choice import choose
from .models import Conversation, Origin


@dataclass
class Checked:
    body: Json
    formats: list[Format]
    providers: list[Provider]
    # None until the person has said which format is meant.
    target: Target | None = None
    loaded: Loaded | None = None


def dialog(request: MemberRequest) -> HttpResponse:
    """GET opens it; a post checks what is pasted, and with `confirm` imports it."""
    if request.method != "POST":
        return render(request, "conversations/import.html")
    try:
        checked = _check(request.POST)
        if "confirm" in request.POST and checked.loaded:
            conversation = _create(request.user, checked.loaded, "Imported", checked.body)
            return HttpResponseClientRedirect(conversation.get_absolute_url())
    except ValueError as error:
        quiet = not request.POST.get("source", "").strip() and "confirm" not in request.POST
        return render(request, "conversations/import_report.html", {"error": "" if quiet else str(error)})
    return render(request, "conversations/import_report.html", {"checked": checked, "post": request.POST})


@require_POST
@transaction.atomic
def fix(request: MemberRequest, id: str, finding: str) -> HttpResponse:
    """Imports the body again with one more fix, as a new branch."""
    conversation = get_object_or_404(tree.conversations_of(request.user), pk=id)
    if not ((origin := conversation.origin) and origin.body):
        raise Http404
    target = Bench.of(request.user, conversation.settings, conversation).target
    accepted = [finding, *(found.id for found in origin.findings if found.applied)]
    before, after = (load(origin.body, target, chosen) for chosen in (accepted[1:], accepted))
    settings = conversation.settings
    for path in before.settings.values.keys() - after.settings.values.keys():
        settings.values.pop(path, None)
    settings.values |= {p: v for p, v in after.settings.values.items() if before.settings.values.get(p) != v}
    changed = before.messages != after.messages
    conversation.origin = _origin(origin.heading, _with_pictures(request.user, after), origin.body)
    if changed:
        tree.extend(conversation, None, after.messages)
    conversation.save()
    return HttpResponseClientRedirect(conversation.get_absolute_url())


@require_POST
def open_in(request: MemberRequest, format: str) -> HttpResponse:
    bench = Bench.posted(request.user, request.POST)
    able = [
        c.provider for c in (bench.choice.connection, *bench.known.values()) if c.ready and format in c.provider.paths
    ]
    if not able:
        raise Http404
    if not bench.form.is_valid():
        return screen.redraw(
            request, bench, (*screen.FORM, "outcome"), failure="Fix the settings that are marked first."
        )
    provider = next((p for p in able if p is bench.target.provider or bench.target.model.id in p.models), able[0])
    choice = choose(bench.known, provider.id, format, bench.target.model.id)
    messages = [turn.message for turn in bench.path if turn.message.parts]
    loaded = carry(bench.form.settings, messages, bench.target, choice.target)
    if provider is not bench.target.provider:
        problem = f"{bench.target.provider.name} has no {FORMATS[choice.target.format]} format."
        loaded.findings.insert(0, Finding("provider", "provider", problem, f"Use {provider.name}", True, True))
    conversation = _create(request.user, loaded, f"Carried over from {FORMATS[bench.target.format]}")
    return HttpResponseClientRedirect(conversation.get_absolute_url())


def _check(post: QueryDict) -> Checked:
    known, pasted = connections(), source.parse(post.get("source", ""))
    checked = Checked(pasted.body, source.formats_of(pasted), [connection.provider for connection in known.values()])
    formats = [format for format in checked.formats if len(checked.formats) == 1 or format == post.get("to_format")]
    if formats:
        current = choose(known, post.get("provider", ""), "", "").target.provider
        checked.providers = [provider for provider in checked.providers if formats[0] in provider.paths]
        asked = next((provider for provider in checked.providers if provider.id == post.get("to_provider")), None)
        provider = asked or source.providers_for(pasted, checked.providers, current, formats[0])
        models = (post.get("to_model"), model_of(pasted.body, provider), post.get("model"), provider.models[0])
        checked.target = resolve(provider, formats[0], next(m for m in models if m and m in provider.models))
        checked.loaded = load(pasted.body, checked.target, post.getlist("accept"))
        if len(checked.loaded.messages) > tree.MAX_MESSAGES:
            raise ValueError(f"A conversation holds up to {tree.MAX_MESSAGES:,} messages.")
    return checked


@transaction.atomic
def _create(user: User, loaded: Loaded, heading: str, body: Json | None = None) -> Conversation:
    conversation = tree.create(user, loaded.settings, loaded.messages)
    conversation.origin = _origin(heading, _with_pictures(user, loaded), body)
    tree.extend(conversation, None, loaded.messages)
    return conversation


def _origin(heading: str, loaded: Loaded, body: Json | None) -> Origin:
    open_fixes = any(finding.fix and not finding.applied for finding in loaded.findings)
    return Origin(heading, loaded.findings, body if open_fixes else None)


def _with_pictures(user: User, loaded: Loaded) -> Loaded:
    """Stores embedded images as uploads."""
    for number, message in enumerate(loaded.messages, 1):
        for place, part in enumerate(message.parts):
            if isinstance(part, Image) and part.url.startswith("data:"):
                try:
                    message.parts[place], note = pictures.from_url(user, part.url)
                except ValueError as error:
                    raise ValueError(f"The image in message {number} cannot be used. {error}") from None
                if note:
                    loaded.findings.append(Finding("image", f"message {number}", note, "Convert it", True, True))
    return loaded
