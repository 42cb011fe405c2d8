"""A probe is one test of a provider, and one row of the result. It takes one request, or two."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

from django.db import models
from django.utils.translation import gettext_lazy
from msgspec import Struct

from playground.catalog.target import Target
from playground.catalog.types import Values
from playground.language.phrases import Phrase
from playground.runs.execution.plans import FROM_THE_START, Continuation
from playground.wire.replies.endings import Ending
from playground.wire.replies.reply import Reply
from playground.wire.requests.settings import Tool
from playground.wire.transcript import Message

ANSWER_STATUSES = ("completed", "incomplete")


class Kind(models.TextChoices):
    PLAIN = "plain", gettext_lazy("Without streaming")
    STREAM = "stream", gettext_lazy("With streaming")
    FIELD = "field", gettext_lazy("Parameter")
    EFFORT = "effort", gettext_lazy("Effort")
    SYSTEM = "system", gettext_lazy("System prompt")
    CACHE = "cache", gettext_lazy("Cache hit")
    JSON = "json", gettext_lazy("JSON mode")
    TOOLS = "tools", gettext_lazy("Tool calls")
    STORED = "stored", gettext_lazy("Stored response")
    # This ends each format. It shows that the refusals before it were not the provider refusing everything.
    CONTROL = "control", gettext_lazy("Basic request, repeated")


class Verdict(models.TextChoices):
    WORKED = "worked", gettext_lazy("Worked")
    REFUSED = "refused", gettext_lazy("Refused")
    NO_EFFECT = "no_effect", gettext_lazy("Accepted, no visible effect")
    # The rest say nothing about what was tested.
    UNCLEAR = "unclear", gettext_lazy("Unclear")
    FAILED = "failed", gettext_lazy("Request failed")
    SKIPPED = "skipped", gettext_lazy("Not tested")


# These two probes send nothing special. They show whether the format can be used at all.
BASELINE_KINDS = (Kind.PLAIN, Kind.STREAM)
CONCLUSIVE_VERDICTS = (Verdict.WORKED, Verdict.REFUSED, Verdict.NO_EFFECT)


class Judgement(Struct, frozen=True):
    verdict: Verdict
    remark: Phrase | None = None
    # This is the ending of a request that got no answer. It holds the provider's own words.
    ending: Ending | None = None


class FollowUp(Struct, frozen=True):
    """What a probe's second request adds to the messages of its first."""

    messages: list[Message]
    continuation: Continuation = FROM_THE_START


@dataclass(frozen=True)
class Probe:
    target: Target
    kind: Kind
    question: str
    # A judge gets this probe's trial once all of its requests are answered, and every trial of the format so far.
    judge: "Callable[[Trial, list[Trial]], Judgement]"
    # These name the field and the value that the verdict is evidence about.
    path: str = ""
    value: str = ""
    values: Values = field(default_factory=dict)
    system: str = ""
    tools: list[Tool] = field(default_factory=list)
    # It gets the first reply, and returns None if that reply leaves nothing to go on with.
    follow_up: Callable[[Reply], FollowUp | None] | None = None
    # A "steady" probe also gets the values that earlier probes showed to be accepted, and that make an answer
    # short and repeatable. A probe that is compared with the baseline must keep the provider's "defaults".
    sampling: Literal["steady", "defaults"] = "steady"
    # Once this probe is accepted, the steady probes after it get its values.
    steadies_others: bool = False
    # A probe with this reason is listed, and never sent.
    why_skipped: Phrase | None = None


@dataclass(eq=False)
class Trial:
    """A probe, and the replies that it has had."""

    probe: Probe
    replies: list[Reply] = field(default_factory=list)

    @property
    def reply(self) -> Reply:
        return self.replies[-1]

    @property
    def text(self) -> str:
        return self.reply.message.text.strip()

    @property
    def is_answered(self) -> bool:
        return bool(self.replies) and is_answer(self.reply)


def is_answer(reply: Reply) -> bool:
    return reply.ending.status in ANSWER_STATUSES


def answered(trials: list[Trial], *kinds: Kind) -> list[Trial]:
    return [trial for trial in trials if trial.probe.kind in kinds and trial.is_answered]
