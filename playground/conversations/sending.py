"""The operations that add to a conversation: send, regenerate, run again, add and edit.

Each raises `UserError` if it cannot be done, and has then saved nothing and called nobody.
After one succeeds, the branch that it was given ends at the last new message.
"""

from msgspec import Struct

from playground.language.refusals import Refused
from playground.runs.archive.request_store import settings_of
from playground.runs.execution.pipeline import start_runs
from playground.runs.execution.plans import Destination, destination_of
from playground.runs.execution.submissions import only_once
from playground.runs.models import Run
from playground.runs.runtime import Runtime
from playground.wire.requests.settings import Settings
from playground.wire.requests.validation import validate
from playground.wire.transcript import Message

from . import tree, wording
from .branches import Branch
from .models import Conversation
from .planning import plan_reply
from .prompting.filling import filled, filled_question
from .tree import Turn


class Added(Struct, frozen=True):
    conversation: Conversation
    # These are the new messages, and then the reply if one was asked for.
    turns: list[Turn]
    started_conversation: bool
    # This is true if they follow what was the branch's last message, and false if they start a new branch.
    is_at_end: bool

    @property
    def run_id(self) -> str | None:
        return self.turns[-1].run_id


def send(
    runtime: Runtime, branch: Branch, settings: Settings, messages: list[Message], idempotency_key: str = ""
) -> Added:
    """Add the messages to the end of the branch, and ask for a reply."""
    messages = branch.with_question(settings, messages)
    return _ask(runtime, branch, settings, branch.history_before(messages), messages, idempotency_key)


def regenerate(runtime: Runtime, branch: Branch, settings: Settings, reply: Turn, idempotency_key: str = "") -> Added:
    """Ask for another reply in place of this one, which stays as a branch."""
    return _ask(runtime, branch, settings, branch.tree.path(reply.parent_id), [], idempotency_key)


def run_again(runtime: Runtime, branch: Branch, settings: Settings, idempotency_key: str = "") -> Added:
    """Ask for another reply to the last user message. If a prompt's question made it, that is filled again."""
    path = branch.path
    while path and path[-1].message.role != "user":
        path.pop()
    if not path:
        raise Refused(wording.NOTHING_TO_ANSWER())
    position = _position_of_question(branch, path)
    new: list[Message] = []
    if position is not None:
        question = filled_question(settings)
        if question and question != path[position].message:
            new = [question, *(turn.message for turn in path[position + 1 :])]
            path = path[:position]
    return _ask(runtime, branch, settings, path, new, idempotency_key)


def add_messages(branch: Branch, settings: Settings, messages: list[Message], idempotency_key: str = "") -> Added:
    """Add the messages to the end of the branch, without a request."""
    if not messages:
        raise Refused(wording.NOTHING_TO_ADD())
    return _add(branch, settings, branch.path, messages, idempotency_key)


def edit(
    branch: Branch, settings: Settings, original: Turn, messages: list[Message], idempotency_key: str = ""
) -> Added:
    """Start a new branch that has these messages in place of the original, which stays."""
    if not messages:
        raise Refused(wording.EMPTY_EDIT())
    return _add(branch, settings, branch.tree.path(original.parent_id), messages, idempotency_key)


def edit_and_send(
    runtime: Runtime,
    branch: Branch,
    settings: Settings,
    original: Turn,
    messages: list[Message],
    idempotency_key: str = "",
) -> Added:
    """Edit, and ask for a reply. Replies at the end of the messages are left out, because the new one replaces them."""
    if not messages:
        raise Refused(wording.EMPTY_EDIT())
    messages = list(messages)
    while len(messages) > 1 and messages[-1].role == "assistant":
        messages.pop()
    return _ask(runtime, branch, settings, branch.tree.path(original.parent_id), messages, idempotency_key)


def checked_destination(branch: Branch, settings: Settings) -> Destination:
    """Return where the settings go, once they are known to be valid for it and for the conversation."""
    if branch.conversation and branch.conversation.format != settings.format:
        raise Refused(wording.OTHER_FORMAT())
    destination = destination_of(branch.connections, settings)
    validate(destination.target, settings)
    return destination


def _ask(
    runtime: Runtime, branch: Branch, settings: Settings, history: list[Turn], new: list[Message], idempotency_key: str
) -> Added:
    destination = checked_destination(branch, settings)
    branch.check_can_send(history, new)
    plan = plan_reply(branch.user, destination, settings, history, new)
    with only_once(branch.user, idempotency_key, branch.address):
        conversation = _conversation_to_extend(branch, settings.reusable(), new)
        [run] = start_runs(runtime, conversation.archive, [plan])
        turns = tree.extend(conversation, _last_id(history), new, run)
    branch.tree.started_runs[run.pk] = run
    return _advance(branch, conversation, turns)


def _position_of_question(branch: Branch, path: list[Turn]) -> int | None:
    """Return which of the user messages that end the path was a prompt's question, if one was."""
    run_ids = [branch.tree.turns[child].run_id for child in branch.tree.children[path[-1].id]]
    runs = Run.objects.only("archive", "settings_refs").filter(pk__in=run_ids)
    questions = [filled(settings).question for settings in settings_of(runs).values()]
    for position, turn in reversed(list(enumerate(path))):
        if turn.message.role != "user":
            break
        if turn.message in questions:
            return position
    return None


def _add(branch: Branch, settings: Settings, history: list[Turn], new: list[Message], idempotency_key: str) -> Added:
    roles = checked_destination(branch, settings).target.roles
    for message in new:
        if message.role not in roles:
            raise Refused(wording.NO_SUCH_ROLE(role=message.role))
    branch.check_can_add(history, new)
    with only_once(branch.user, idempotency_key, branch.address):
        conversation = _conversation_to_extend(branch, settings, new)
        turns = tree.extend(conversation, _last_id(history), new)
    return _advance(branch, conversation, turns)


def _conversation_to_extend(branch: Branch, settings: Settings, new: list[Message]) -> Conversation:
    """Lock the conversation and save the settings in it, or else make it."""
    if branch.conversation:
        branch.conversation.save_settings(settings, branch.version)
        return branch.conversation
    if tree.is_saved(branch.conversation_id):
        raise Refused(wording.STARTED_ELSEWHERE())
    return tree.create(branch.user, settings, new, branch.conversation_id)


def _advance(branch: Branch, conversation: Conversation, turns: list[Turn]) -> Added:
    is_at_end = turns[0].parent_id == branch.head
    added = Added(conversation, turns, started_conversation=branch.conversation is None, is_at_end=is_at_end)
    for turn in turns:
        branch.tree.add(turn)
    branch.conversation = conversation
    branch.head = turns[-1].id
    return added


def _last_id(history: list[Turn]) -> int | None:
    return history[-1].id if history else None
