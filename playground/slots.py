"""The places where a higher folder takes part in a lower folder's work. `site/runtime.py` fills them.

Templates have slots of their own: see `TEMPLATE_SLOTS` in `site/settings.py`.
"""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, Protocol

from msgspec import Struct

from playground.wire.replies.reply import Reply


class Place(Struct, frozen=True):
    """The page of a conversation, a comparison, an experiment or a session."""

    title: str
    url: str


@dataclass(frozen=True, kw_only=True)
class VersionScore:
    """How a version of a prompt did in the latest experiment that used it."""

    place: Place
    # This is the variant's label if its settings were not exactly the version's, and otherwise empty.
    changed_as: str
    # This many answers have a verdict.
    judged: int
    passed: int
    has_model_verdicts: bool
    is_finished: bool
    # It is None if no answer's cost is known.
    cost_per_thousand: Decimal | None
    is_simulated: bool

    @property
    def rate(self) -> float | None:
        if not self.judged:
            return None
        return self.passed / self.judged


@dataclass
class Slots:
    # Called with replies by run id, in the transaction that records their endings. If one fails, the endings stand.
    # They are called again if a run that was taken for dead turns out to have a real ending.
    on_run_ended: list[Callable[[dict[str, Reply]], None]] = field(default_factory=list)
    # Called with the ids of ledger entries, in the transaction that changed their costs.
    on_costs_changed: list[Callable[[list[str]], None]] = field(default_factory=list)
    # Called with the endpoint's id and name, in the transaction that removes it.
    on_endpoint_removed: list[Callable[[str, str], None]] = field(default_factory=list)
    # Called with the member's id, in the transaction that adds them.
    on_member_added: list[Callable[[int], None]] = field(default_factory=list)
    # Called with the member's id, once they can no longer sign in.
    on_member_removed: list[Callable[[int], None]] = field(default_factory=list)

    # Each returns the ids of the providers that a folder's rows name. A new endpoint gets none of these ids.
    named_providers: list[Callable[[], Iterable[str]]] = field(default_factory=list)
    # Given a member's id and the ids of ledger entries, it returns those whose runs the member can open.
    visible_runs: Callable[[int, Collection[str]], set[str]] = lambda user_id, ids: set()
    # It returns a query for the ids of the archives whose runs every member can read.
    team_archives: Callable[[], Any] = list
    # Given the ids of archives, each returns the places of those that are of its kind.
    archive_places: list[Callable[[Collection[int]], dict[int, Place]]] = field(default_factory=list)
    # Given a member, a prompt's id and the numbers of some of its versions, it returns the scores of those tested.
    version_scores: Callable[[Any, str, Collection[int]], dict[int, VersionScore]] = lambda user, id, numbers: {}
    # Given a member's id and the ids of runs, it returns the places of those that the member can open.
    run_places: Callable[[int, Collection[str]], dict[str, Place]] = lambda user_id, ids: {}
    # Each gets the Import dialog's request, its text and whether Import was pressed. It answers or returns None.
    paste_readers: list[Callable[[Any, str, bool], Any]] = field(default_factory=list)
    # Each kind of thing that can be shared, as a `sharing.subjects.Subject`, by its `kind`.
    share_subjects: dict[str, Any] = field(default_factory=dict)

    def costs_changed(self, entry_ids: list[str]) -> None:
        for subscriber in self.on_costs_changed:
            subscriber(entry_ids)


class HasSlots(Protocol):
    """The runtime, as the folders below `runs` see it."""

    @property
    def slots(self) -> Slots: ...
