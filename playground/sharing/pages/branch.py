"""A shared branch as HTML.

Every request repeats the history before it, so only a short branch has all its requests and code on the page.
A long one has pages and links to each request; in a file, each shows what it added. The last is always there whole.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

import msgspec
from django.template.loader import get_template
from django.utils.translation import gettext as _
from msgspec import Struct

from playground.runs.display import limits
from playground.sharing.snapshots.branch import BranchSnapshot
from playground.sharing.subjects import Anchor, RenderContext
from playground.storage import large_work
from playground.wire.formats.base import Unsendable
from playground.wire.requests.request import Request
from playground.wire.transcript import Message, text_of

from .frames import render_frame
from .turns import SharedTurnView, summary_of, turn_views

# A branch is short while it has this many replies at most, and their requests this many bytes together.
SHORT_REPLIES = 12
SHORT_BYTES = 200_000
# A page ends before the turn that would take it past either of these. A file has no pages.
PAGE_TURNS = 200
PAGE_CHARACTERS = 5_000_000
# A file of a longer branch has no code, because making it would take too much memory beside the branch itself.
MAX_CHARACTERS_WITH_CODE = 24_000_000


class Pager(Struct, frozen=True):
    """The pages are named by the position of their first turn."""

    starts: list[int]
    number: int

    @property
    def count(self) -> int:
        return len(self.starts)

    @property
    def previous_start(self) -> int:
        return self.starts[self.number - 2]

    @property
    def next_start(self) -> int:
        return self.starts[self.number]


@dataclass
class RequestView:
    """What is shown of the request under a reply."""

    request: Request | None = None
    # The request that the code sends. It is None where the code is not shown.
    for_code: Request | None = None
    # The branch's last request is always printed.
    is_last: bool = False


def render_branch(branch: BranchSnapshot, context: RenderContext) -> Iterator[str]:
    """Yield the HTML one turn at a time, so that no more than one is in memory as text."""
    turns = list(turn_views(branch))
    pager = None
    if context.pages_url:
        pager, turns = _page_at(context.position, turns)
    if sum(turn.size for turn in turns) > limits.LARGE_PAGE:
        large_work.take_turn()

    summary = summary_of(branch.last_setup)
    frame_context = {
        "branch": branch,
        "summary": summary,
        "settings_vary": any(summary_of(setup) != summary for setup in branch.setups),
        "total": branch.total,
        "pager": pager,
        "pages_url": context.pages_url,
    }
    before, after = render_frame("sharing/branch.html", frame_context)
    yield before
    template = get_template("sharing/turn.html")
    for turn, request_view in with_requests(branch, turns, context):
        yield template.render(turn_context(context) | {"turn": turn, "request_view": request_view})
    yield after


def turn_context(context: RenderContext) -> dict[str, object]:
    """Return what sharing/turn.html needs besides a turn and its request."""
    values: dict[str, object] = {"images_url": context.images_url, "requests_url": context.requests_url}
    if context.pages_url:
        return values | {"page_url": f"{context.pages_url}{context.position}", "as_written": context.as_written}
    return values | {"is_file": True}


def branch_anchors(branch: BranchSnapshot) -> dict[str, Anchor]:
    turns = list(turn_views(branch))
    starts = set(page_starts(turns))
    message_label = _("Message %(number)s")
    reply_label = _("Message %(number)s (reply)")
    anchors = {}
    start = 0
    for turn in turns[: len(branch.turns)]:
        if turn.position in starts:
            start = turn.position
        label = reply_label if turn.shared_reply else message_label
        anchors[turn.anchor] = Anchor(label % {"number": turn.position + 1}, start)
    return anchors


def page_starts(turns: list[SharedTurnView]) -> list[int]:
    starts = [0]
    characters = 0
    for turn in turns:
        size = turn.size
        turn_count = turn.position - starts[-1]
        if turn_count and (turn_count == PAGE_TURNS or characters + size > PAGE_CHARACTERS):
            starts.append(turn.position)
            characters = 0
        characters += size
    return starts


def _page_at(position: int, turns: list[SharedTurnView]) -> tuple[Pager, list[SharedTurnView]]:
    """Return the page that has the turn at `position`, or else the last page."""
    starts = page_starts(turns)
    number = sum(start <= position for start in starts)
    ends = [*starts[1:], len(turns)]
    return Pager(starts, number), turns[starts[number - 1] : ends[number - 1]]


def with_requests(
    branch: BranchSnapshot, turns: list[SharedTurnView], context: RenderContext
) -> Iterator[tuple[SharedTurnView, RequestView | None]]:
    is_short = _is_short(branch, context)
    is_file = context.requests_url is None
    last_position = max(branch.request_setups, default=0)
    previous_position = 0
    for turn in turns:
        if turn.setup is None:
            yield turn, None
            continue
        is_last = turn.position == last_position
        view = RequestView(is_last=is_last)
        with suppress(Unsendable):
            if is_short:
                view.request = branch.request(turn.position)
                view.for_code = context.embed_images(view.request)
            elif is_last:
                view.request = branch.request(turn.position)
                if is_file and _characters(branch) <= MAX_CHARACTERS_WITH_CODE:
                    view.for_code = view.request.with_images(_image_placeholder)
            elif is_file:
                view.request = branch.request(turn.position, since=previous_position)
        previous_position = turn.position
        yield turn, view


def _characters(branch: BranchSnapshot) -> int:
    prompts = sum(len(setup.settings.system) for setup in branch.setups)
    messages = branch.messages + [message for setup in branch.setups for message in setup.settings.examples]
    return prompts + sum(len(text_of(part)) for message in messages for part in message.parts)


def _is_short(branch: BranchSnapshot, context: RenderContext) -> bool:
    if len(branch.replies) > SHORT_REPLIES:
        return False
    total_bytes = 0
    for position, setup in branch.request_setups.items():
        total_bytes += len(msgspec.json.encode(setup))
        for message in branch.messages[:position]:
            total_bytes += _message_bytes(message, context)
            if total_bytes > SHORT_BYTES:
                return False
    return total_bytes <= SHORT_BYTES


def _message_bytes(message: Message, context: RenderContext) -> int:
    image_bytes = sum(context.image_sizes.get(image.digest or "", 0) for image in message.images)
    return len(msgspec.json.encode([message.text, message.results])) + image_bytes


def _image_placeholder(digest: str) -> str:
    # Not translated: it is part of a snippet's code.
    return f"data:… [uploaded image {digest[:8]}: put its data URL here]"
