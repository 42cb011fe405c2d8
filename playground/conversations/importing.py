"""The operations that make a conversation from a pasted request, or from a conversation in another format.

None of them calls a provider. Each raises `UserError` if it cannot be done.
"""

from collections.abc import Collection
from copy import deepcopy
from dataclasses import dataclass

from django.db import transaction
from msgspec import Struct

from playground.accounts.models import User
from playground.catalog.data import DEMO_PROVIDER
from playground.catalog.target import Target, resolve
from playground.catalog.types import FORMATS, Format, Provider
from playground.images import uploads
from playground.language.phrases import Phrase, UserError, Wording
from playground.providers.addresses import CODING_PLAN, is_coding_plan
from playground.providers.registry import load_connections
from playground.runs.models import Archive
from playground.wire.formats import CODECS
from playground.wire.importing import wording
from playground.wire.importing.conversion import convert, side_effects
from playground.wire.importing.findings import Finding, ImportedRequest
from playground.wire.importing.loading import load, model_of
from playground.wire.importing.pasting import detection, envelope
from playground.wire.importing.pasting.pasted import Pasted
from playground.wire.importing.pasting.source import parse
from playground.wire.importing.review import ReviewedFinding, recheck, review, review_new
from playground.wire.requests.settings import Settings
from playground.wire.transcript import Image, Json, Message, Part

from . import tree
from .branches import Branch
from .library.titles import Title, automatic_title
from .models import CARRIED_OVER, IMPORTED, Conversation, ImportReport
from .selection import select

WHICH_FORMAT = Wording(
    "import_format_ambiguous", "This request fits more than one API format. Choose the one that it was written for."
)
TOO_MANY_MESSAGES = Wording("import_too_many_messages", "A conversation holds up to %(limit)s messages.")
FIX_NOT_OPEN = Wording("import_fix_not_open", "That fix no longer applies, so nothing was changed.")


class AmbiguousFormat(UserError):
    """The request fits two formats, and none was chosen."""


class FixNotOpen(UserError):
    """The fix has been made, or its problem has gone."""


class ImportChoices(Struct, frozen=True):
    """What the person chose. A choice that is empty, or that does not fit the request, is made automatically."""

    format: str = ""
    provider: str = ""
    model: str = ""
    # These are the ids of the optional findings whose fixes are applied.
    accepted: Collection[str] = ()
    # These are used if neither the choices above nor the request name a provider or a model that exists here.
    default_provider: str = ""
    default_model: str = ""


@dataclass
class ImportPreview:
    # These are the formats that the request fits, and the providers that could be chosen for it.
    formats: list[Format]
    providers: list[Provider]
    # Both are None until the person has said which format is meant.
    target: Target | None = None
    imported: ImportedRequest | None = None

    @property
    def reviewed_findings(self) -> list[ReviewedFinding]:
        if not self.imported:
            return []
        return [review_new(finding, self.imported.settings) for finding in self.imported.findings]


def check_pasted(text: str, choices: ImportChoices) -> ImportPreview:
    """Return what importing the pasted request would give. Nothing is saved."""
    preview = _read_pasted(text, choices)
    if preview.imported:
        _fit_images(preview.imported, owner=None)
    return preview


def import_pasted(user: User, text: str, choices: ImportChoices) -> Conversation:
    """Make a conversation of the pasted request. Raise `AmbiguousFormat` if a format has to be chosen."""
    preview = _read_pasted(text, choices)
    if preview.imported is None:
        raise AmbiguousFormat(WHICH_FORMAT())
    return create_from(user, preview.imported, IMPORTED())


def read_body(body: Json, format: Format, provider_id: str) -> ImportedRequest:
    """Read a body that was sent to this provider. If that is gone or lacks the format, Demo stands in."""
    connections = load_connections()
    provider = select(connections, provider_id, format, "").target.provider
    if format not in provider.paths:
        provider = connections[DEMO_PROVIDER.id].provider
    target = resolve(provider, format, _chosen_model(Pasted(None, body), provider, ImportChoices()))
    return _load(body, target, ())


def review_findings(branch: Branch, settings: Settings, target: Target) -> list[ReviewedFinding]:
    """Return the findings of the conversation's import, as they stand with these settings on this branch."""
    if not branch.conversation or not branch.conversation.origin:
        return []
    return review(branch.conversation.origin.findings, settings, _history_to_review(branch), target)


def apply_fix(conversation: Conversation, target: Target, finding_id: str, head: int | None = None) -> bool:
    """Make a fix that is still open, on the branch that ends at `head`. Return whether that added a branch."""
    branch = Branch.shown_in(conversation)
    if head in branch.tree.turns:
        branch.head = head
    reviewed = review_findings(branch, conversation.settings, target)
    open_findings = {each.finding.id: each.finding for each in reviewed if each.state == "open"}
    if finding_id not in open_findings:
        raise FixNotOpen(FIX_NOT_OPEN())
    effect = open_findings[finding_id].effect
    if effect:
        settings = deepcopy(conversation.settings)
        effect.apply(settings)
        conversation.save_settings(settings)
        return False

    branch.check_can_add(branch.path, [])
    history = [turn.message for turn in branch.path]
    mended = recheck(conversation.settings, history, target, accepted=finding_id).messages
    with transaction.atomic():
        _mend_history(branch, conversation, mended)
    return True


def providers_with_format(branch: Branch, format: str) -> list[Provider]:
    """Return the providers that are ready to take a request in this format."""
    ready = [connection.provider for connection in branch.connections.values() if connection.ready]
    return [provider for provider in ready if format in provider.paths]


def open_in_format(branch: Branch, settings: Settings, format: str) -> Conversation:
    """Copy the branch and its settings to a new conversation in another format. The provider changes if it has to."""
    source = select(branch.connections, settings.provider, settings.format, settings.model).target
    provider = _nearest_provider(branch, source, format)
    return copy_for_target(branch, settings, select(branch.connections, provider.id, format, source.model.id).target)


def copy_for_target(branch: Branch, settings: Settings, target: Target) -> Conversation:
    """Copy the branch and its settings to a new conversation, as the target can take them."""
    source = select(branch.connections, settings.provider, settings.format, settings.model).target
    history = [turn.message for turn in branch.path if turn.message.parts]
    converted = convert(settings, history, source, target)
    converted.findings[:0] = side_effects(settings, converted.settings, source, target)
    converted.findings += _left_behind(branch, target.format)
    return create_from(branch.user, converted, CARRIED_OVER(format=FORMATS[source.format]), branch.conversation)


def _read_pasted(text: str, choices: ImportChoices) -> ImportPreview:
    pasted = parse(text)
    formats = detection.formats_of(pasted)
    format = _chosen_format(formats, choices)
    if format is None:
        return ImportPreview(formats, providers=[])

    connections = load_connections()
    providers = [each.provider for each in connections.values() if format in each.provider.paths]
    chosen_provider = next((provider for provider in providers if provider.id == choices.provider), None)
    default_provider = select(connections, choices.default_provider, "", "").target.provider
    provider = chosen_provider or detection.provider_for(pasted, providers, default_provider, format)
    target = resolve(provider, format, _chosen_model(pasted, provider, choices))

    imported = _load(pasted.body, target, choices.accepted)
    all_providers = [connection.provider for connection in connections.values()]
    about_command = envelope.check_address(pasted, target, all_providers) + envelope.check_key(pasted, target)
    if is_coding_plan(pasted.url or ""):
        about_command.append(Finding.of_note("address", CODING_PLAN()))
    imported.findings = about_command + pasted.findings + imported.findings
    return ImportPreview(formats, providers, target, imported)


def _load(body: Json, target: Target, accepted: Collection[str]) -> ImportedRequest:
    imported = load(body, target, accepted)
    if len(imported.messages) > tree.MAX_MESSAGES:
        raise UserError(TOO_MANY_MESSAGES(limit=tree.MAX_MESSAGES))
    return imported


def _chosen_format(formats: list[Format], choices: ImportChoices) -> Format | None:
    if len(formats) == 1:
        return formats[0]
    return next((format for format in formats if format == choices.format), None)


def _chosen_model(pasted: Pasted, provider: Provider, choices: ImportChoices) -> str:
    named = model_of(pasted.body, provider)
    # Routers and LiteLLM put a vendor before the name, as in z-ai/glm-5.3.
    without_vendor = named.rpartition("/")[2].lower()
    for model in (choices.model, named, without_vendor, choices.default_model):
        if model in provider.models:
            return model
    return provider.models[0]


def _nearest_provider(branch: Branch, source: Target, format: str) -> Provider:
    """Return the same provider if it has the format, or else one that has the same model, or else any."""
    providers = providers_with_format(branch, format)
    if not providers:
        raise UserError(detection.NO_PROVIDER_HAS_FORMAT(format=format))
    same_provider = [provider for provider in providers if provider.id == source.provider.id]
    with_same_model = [provider for provider in providers if source.model.id in provider.models]
    return (same_provider or with_same_model or providers)[0]


def _history_to_review(branch: Branch) -> list[Message]:
    """The replies that end the branch are left out, because the card is not drawn again when one of them ends."""
    path = branch.path
    while path and path[-1].run_id:
        path.pop()
    return [turn.message for turn in path]


def _mend_history(branch: Branch, conversation: Conversation, mended: list[Message]) -> None:
    """Add a branch that leaves the present one at the first message that differs."""
    parent = None
    unchanged = 0
    for turn, message in zip(branch.path, mended, strict=False):
        if turn.message != message:
            break
        parent = turn.id
        unchanged += 1
    # Without a message of its own the new branch would be a part of the old one, which no arrow could then reach.
    if unchanged and unchanged == len(mended):
        unchanged -= 1
        parent = branch.path[unchanged].parent_id
    tree.extend(conversation, parent, mended[unchanged:])


def _left_behind(branch: Branch, format: Format) -> list[Finding]:
    """Return a finding for each kind of message that a copy of the branch does not get."""
    where = CODECS[format].history_key
    findings = []
    if any(turn.streaming for turn in branch.path):
        findings.append(Finding.of_note(where, wording.UNFINISHED_REPLY_LEFT()))
    if len(branch.tree.turns) > len(branch.path):
        findings.append(Finding.of_note(where, wording.OTHER_BRANCHES_LEFT()))
    return findings


def create_from(
    user: User, imported: ImportedRequest, heading: Phrase, named_like: Conversation | None = None
) -> Conversation:
    _fit_images(imported, user)
    title = automatic_title(imported.messages)
    if named_like and not named_like.has_automatic_title:
        title = Title(named_like.title, is_automatic=False)
    with transaction.atomic():
        conversation = tree.create_in(Archive.objects.create(owner=user), imported.settings, title)
        conversation.origin = ImportReport(heading, imported.findings)
        tree.extend(conversation, None, imported.messages)
    return conversation


def _fit_images(imported: ImportedRequest, owner: User | None) -> None:
    """Check each embedded image and, for an owner, store it as an upload. Drop and list those that cannot be used."""
    messages = []
    for number, message in enumerate(imported.messages, 1):
        parts: list[Part] = []
        for part in message.parts:
            if isinstance(part, Image) and part.url.startswith("data:"):
                parts += _fit_image(part, number, imported.findings, owner)
            else:
                parts.append(part)
        if parts:
            messages.append(Message(message.role, parts))
    imported.messages = messages


def _fit_image(image: Image, message_number: int, findings: list[Finding], owner: User | None) -> list[Image]:
    """Return the image to keep as a list of one, or an empty list."""
    try:
        fitted = uploads.from_data_url(image.url)
    except UserError as error:
        problem = wording.UNUSABLE_IMAGE(problem=error.phrase)
        findings.append(Finding.of_change(message_number, problem, wording.DROP_IMAGE()))
        return []
    if fitted.note:
        findings.append(Finding.of_change(message_number, fitted.note, wording.CONVERT_IMAGE()))
    if owner is None:
        return [image]
    return [uploads.store(owner, fitted)]
