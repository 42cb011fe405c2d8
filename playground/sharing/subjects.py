"""What can be shared. The dialog, audience, expiry, Update, Revoke and the HTML file are the same for every kind.

To share a new kind of thing, subclass `Subject` and add an instance to `share_subjects` in `site/runtime.py`.
Then give its page a button: {% include "sharing/button.html" with kind="experiment" key=experiment.pk %}.
`experiments/results/display/shared.py` is a short example.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from typing import Generic, NamedTuple, TypeVar

from django.utils.functional import Promise
from msgspec import Struct

from playground.accounts.models import User
from playground.language.refusals import NotFound
from playground.runs.models import Archive
from playground.wire.requests.request import Request

from .models import Snapshot
from .snapshots.redactor import Redactor

Content = TypeVar("Content")


class Anchor(NamedTuple):
    """A message or an answer that a link or a comment can point to."""

    # It says which one it is, such as "Message 3", and quotes none of its text.
    label: str
    # The position at which its page starts.
    page_start: int = 0


class RenderContext(Struct, frozen=True):
    """What the HTML of a snapshot may refer to."""

    # An image's digest is added to this address.
    images_url: str
    # It returns a request with its uploaded images in it.
    embed_images: Callable[[Request], Request]
    # It has the number of bytes of each image, by its digest.
    image_sizes: dict[str, int]
    # A request's number is added to this address. A file has none.
    requests_url: str | None = None
    # A position is added to this address, for the page that has it. A file has no pages.
    pages_url: str | None = None
    # The position that the reader asked for.
    position: int = 0
    # The reader asked for answers as plain text.
    as_written: bool = False


class Subject(ABC, Generic[Content]):
    """One kind of thing that can be shared. Each thing of that kind has a `key`."""

    kind: str
    label: str | Promise
    dialog_title: str | Promise
    # The type of a snapshot's content, which msgspec can write and read.
    content_type: type[Content]
    # The names of its own files in static/css.
    styles: tuple[str, ...] = ()
    # The labels of the files that `file_chunks` writes, by their extension.
    file_labels: dict[str, str] = {}
    can_be_forked = False

    @abstractmethod
    def archive(self, user: User, key: str) -> Archive:
        """Return the thing's archive. Raise `NotFound` unless the thing is this user's."""

    @abstractmethod
    def source_url(self, key: str) -> str:
        """Return the address of the owner's page for the thing."""

    @abstractmethod
    def capture(self, key: str, head: str, redactor: Redactor) -> tuple[str, Content]:
        """Return a title and the content. `head` names a part of the thing, such as a branch, or is empty.

        Put nothing in the content but numbers and what the redactor returns. The text filter then goes over all of it.
        """

    @abstractmethod
    def render(self, content: Content, context: RenderContext) -> Iterator[str]:
        """Yield the HTML under the title, with no script or form. Each chunk is encoded before the next is made."""

    @abstractmethod
    def anchors(self, content: Content) -> dict[str, Anchor]:
        """Return the anchors by name. A name means the same message in every snapshot of the thing.

        In the HTML, it is the `id` of an element with `data-anchor`. `<details data-fold="NAME"` is opened for a link.
        """

    def complete(self, key: str, content: Content, redactor: Redactor) -> None:
        """Add what version 0.1.0 did not put in a snapshot's content."""
        return

    def head_of(self, content: Content) -> str:
        """Return the `head` that captures the same part of the thing again."""
        return ""

    def continues(self, key: str, earlier_head: str, head: str) -> bool:
        """Tell whether the part at `head` follows from the one at `earlier_head`, and is not another branch."""
        return True

    def learn_secrets(self, key: str, redactor: Redactor) -> None:
        """Give the redactor what it cannot learn from the thing's runs, such as messages on other branches."""
        return

    def request(self, content: Content, number: int) -> Request:
        """Return the request with this number. Raise `NotFound` if there is none."""
        raise NotFound

    def file_chunks(self, snapshot: Snapshot, content: Content, extension: str) -> Iterator[bytes]:
        """Yield the bytes of one of the files in `file_labels`."""
        raise NotImplementedError
