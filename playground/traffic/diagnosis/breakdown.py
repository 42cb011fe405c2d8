"""Where a session's input goes: the system prompt, each tool's definition, tool results, and the other history."""

from collections import defaultdict
from dataclasses import dataclass, field
from decimal import Decimal

from django.utils.translation import gettext, gettext_noop
from msgspec import Struct

from playground.traffic.models import Session

from .analysis.outlines import NAME_DIGEST_MARK, Span
from .calls import AnalysedCall

PART_LABELS = {
    "system": gettext_noop("System prompt"),
    "tools": gettext_noop("Tool definitions"),
    "results": gettext_noop("Tool results"),
    "history": gettext_noop("Messages and replies"),
}


@dataclass
class SentInput:
    """Tokens that were sent, added up over calls, and what they cost."""

    tokens: float = 0
    known_amount: Decimal = Decimal()
    is_priced: bool = True

    @property
    def amount(self) -> Decimal | None:
        if self.is_priced or self.known_amount:
            return self.known_amount
        return None

    def add(self, tokens: float, amount: Decimal | None, share: float = 1) -> None:
        self.tokens += tokens * share
        if amount is None:
            self.is_priced = self.is_priced and not share
        else:
            self.known_amount += amount * Decimal(share)


@dataclass
class InputPart:
    code: str
    sent: SentInput = field(default_factory=SentInput)
    share: float = 0

    @property
    def label(self) -> str:
        return gettext(PART_LABELS[self.code])

    @property
    def percentage(self) -> str:
        """Write the share without decimals, because it is an estimate."""
        return f"{self.share:.0%}"


@dataclass
class ToolUse:
    # It is empty if the token keeps no text. The tool then goes by its number in the request.
    name: str
    number: int
    was_called: bool
    # This is the size of one definition.
    size: int = 0
    sent: SentInput = field(default_factory=SentInput)


class Breakdown(Struct, frozen=True):
    parts: list[InputPart]
    # The most expensive comes first.
    tools: list[ToolUse]
    # These are the estimated tokens of the tools that were never called, by the digest of a list of tools.
    unused_tokens: dict[int, int]
    # Some calls reported no usage, so their part of the total is our estimate.
    is_estimated: bool

    @property
    def tokens(self) -> float:
        return sum(part.sent.tokens for part in self.parts)

    @property
    def is_priced(self) -> bool:
        return all(part.sent.is_priced for part in self.parts)

    @property
    def largest(self) -> InputPart:
        return max(self.parts, key=lambda part: part.share)

    @property
    def unused_tools(self) -> list[ToolUse]:
        return [tool for tool in self.tools if not tool.was_called]


def break_down(session: Session, calls: list[AnalysedCall]) -> Breakdown:
    parts = {code: InputPart(code) for code in PART_LABELS}
    by_tool_list: dict[int, SentInput] = defaultdict(SentInput)
    last_call_by_tool_list = {}
    called = set()
    for call in calls:
        analysis = call.analysis
        tools_end = call.scaled(analysis.tool_tokens)
        system_end = call.scaled(analysis.tool_tokens + analysis.system_tokens)
        end = call.input_tokens
        tools_amount = call.price_of_stretch(0, tools_end)
        parts["tools"].sent.add(tools_end, tools_amount)
        parts["system"].sent.add(system_end - tools_end, call.price_of_stretch(tools_end, system_end))
        # Results and other messages alternate, so they share the price of what follows the system prompt.
        rest_amount = call.price_of_stretch(system_end, end)
        results_share = analysis.result_tokens / (analysis.result_tokens + analysis.history_tokens)
        parts["results"].sent.add(end - system_end, rest_amount, results_share)
        parts["history"].sent.add(end - system_end, rest_amount, 1 - results_share)

        called.update(analysis.called_tools)
        if tools_end:
            by_tool_list[analysis.tools_digest].add(tools_end, tools_amount)
            last_call_by_tool_list[analysis.tools_digest] = call

    total = sum(part.sent.tokens for part in parts.values())
    for part in parts.values():
        part.share = part.sent.tokens / (total or 1)

    tools: dict[str, ToolUse] = {}
    unused_tokens = {}
    for digest, spans in _tool_lists(session, set(by_tool_list)).items():
        call = last_call_by_tool_list[digest]
        unused_tokens[digest] = sum(span.tokens for span in spans if span.name not in called)
        sent = by_tool_list[digest]
        for number, span in enumerate(spans, 1):
            tool = tools.setdefault(span.name, ToolUse(_shown_name(span), number, span.name in called))
            tool.size = call.scaled(span.tokens)
            tool.sent.add(sent.tokens, sent.amount, span.tokens / call.analysis.tool_tokens)
    largest_first = sorted(tools.values(), key=lambda tool: -tool.sent.tokens)
    is_estimated = any(call.input is None and not call.was_free for call in calls)
    return Breakdown(list(parts.values()), largest_first, unused_tokens, is_estimated)


def _tool_lists(session: Session, digests: set[int]) -> dict[int, list[Span]]:
    """Return those of these lists of tools that the session's recent prompts still have."""
    if not digests:
        return {}
    outlines = session.recent_prompts.order_by("position").values_list("outline", flat=True)
    return {outline.tools_digest: outline.tools for outline in outlines if outline.tools_digest in digests}


def _shown_name(span: Span) -> str:
    if span.name.startswith(NAME_DIGEST_MARK):
        return ""
    return span.name
