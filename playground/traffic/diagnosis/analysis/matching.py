"""Compares a prompt with earlier ones, and decides whether its prefix broke or it simply asks something new."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, islice, product

from playground.traffic.models import RecentPrompt
from playground.traffic.segments import REPLY_KINDS

from .excerpts import equal_length
from .outlines import CACHE_BLOCK_TOKENS, BreakKind, Frequency, Outline, Span

TEMPLATE_ORDER: tuple[BreakKind, ...] = ("model", "effort", "tools", "system", "history")
# Two texts are versions of one if they share this much of the longer.
SIMILAR_SHARE = 0.5
# A change is small, as a time or a name is, if its new text is at most this share of the text that it lost.
SMALL_CHANGE_SHARE = 0.1
MOST_CHANGED_LINES = 6
# After a larger change, it takes this many earlier conversations to tell fixed text from a document that came up again.
LEAST_RELATIVES = 3


@dataclass
class Match:
    """A prompt beside one earlier prompt."""

    earlier: RecentPrompt
    new: Outline
    in_same_session: bool
    # If this is set, only the spans with these digests are the application's fixed text.
    fixed_digests: set[int] | None = None

    @property
    def old(self) -> Outline:
        return self.earlier.outline

    @cached_property
    def index(self) -> int:
        """Return the index of the first span that differs."""
        return equal_length(self.old.digests, self.new.digests)

    @property
    def shared_tokens(self) -> int:
        return self.new.tokens_before[self.index]

    @property
    def extends_earlier(self) -> bool:
        return self.index == len(self.old.spans)

    @property
    def is_unchanged(self) -> bool:
        """Return whether one prompt is the start of the other."""
        return self.extends_earlier or self.index == len(self.new.spans)

    @cached_property
    def resent_tokens(self) -> int:
        """Return the tokens after the difference that the earlier prompt had too."""
        if self.fixed_digests is not None:
            fixed = [span for span in self.new.spans[self.index :] if span.digest in self.fixed_digests]
            return _common_tokens(self.old.spans[self.index :], fixed)
        # After a change in the tools or the system prompt, a long history is equal. It is counted in one step.
        old_start = max(self.old.history_start, self.index)
        new_start = max(self.new.history_start, self.index)
        length = equal_length(self.old.digests[old_start:], self.new.digests[new_start:])
        equal_tokens = self.new.tokens_before[new_start + length] - self.new.tokens_before[new_start]
        old_rest = self.old.spans[self.index : old_start] + self.old.spans[old_start + length :]
        new_rest = self.new.spans[self.index : new_start] + self.new.spans[new_start + length :]
        return equal_tokens + _common_tokens(old_rest, new_rest)

    @property
    def reusable_tokens(self) -> int:
        return self.shared_tokens + self.resent_tokens

    @cached_property
    def kind(self) -> BreakKind:
        """Return the first part of the template that differs. The prompts must differ."""
        part = min(self.old.part_at(self.index), self.new.part_at(self.index), key=TEMPLATE_ORDER.index)
        kinds = (self.old.spans[self.index].kind, self.new.spans[self.index].kind)
        if part == "history" and "reasoning" in kinds:
            return "reasoning"
        return part

    @property
    def breaks_conversation(self) -> bool:
        """Return whether the prompt carries on the earlier conversation, but does not start as that did."""
        if not self.in_same_session or self.is_unchanged:
            return False
        if self.kind in ("history", "reasoning"):
            return self._rewrites_history
        return self._shares_history and not self._has_other_purpose

    @property
    def breaks_application(self) -> bool:
        """Return whether this is another conversation whose tools and system prompt are nearly the same."""
        if self.is_unchanged or self.kind in ("history", "reasoning"):
            return False
        old_settings = self.old.spans[: self.old.history_start]
        new_settings = self.new.spans[: self.new.history_start]
        has_long_system = max(_tokens(self.old.system), _tokens(self.new.system)) >= CACHE_BLOCK_TOKENS
        if has_long_system and not _are_similar(self.old.system, self.new.system):
            return False
        return _are_similar(old_settings, new_settings)

    @property
    def differs_in_first_question(self) -> bool:
        """Return whether this is another conversation that first differs in a long opening message of the same size."""
        if self.in_same_session or self.is_unchanged or self.index != self.new.history_start:
            return False
        old = self.old.spans[self.index]
        new = self.new.spans[self.index]
        is_long = new.tokens >= 4 * CACHE_BLOCK_TOKENS
        is_same_size = abs(old.tokens - new.tokens) <= SMALL_CHANGE_SHARE * new.tokens
        return old.kind == new.kind == "user" and is_long and is_same_size

    @property
    def is_small_change(self) -> bool:
        rest = self.new.spans[self.index : self.new.history_start]
        resent = _common_tokens(self.old.spans[self.index : self.old.history_start], rest)
        new_tokens = _tokens(rest) - resent
        return new_tokens <= max(SMALL_CHANGE_SHARE * resent, CACHE_BLOCK_TOKENS) or self._is_soon_in_step

    @property
    def _is_soon_in_step(self) -> bool:
        """Return whether much equal text follows a few changed lines, whatever comes after that."""
        before = self.new.tokens_before
        starts = range(self.index, self.index + MOST_CHANGED_LINES + 1)
        for old_start, new_start in product(starts, repeat=2):
            old_rest = self.old.digests[old_start : self.old.history_start]
            length = equal_length(old_rest, self.new.digests[new_start : self.new.history_start])
            if not length:
                continue
            changed = max(_tokens(self.old.spans[self.index : old_start]), before[new_start] - before[self.index])
            if changed <= SMALL_CHANGE_SHARE * (before[new_start + length] - before[new_start]):
                return True
        return False

    @property
    def equal_ending(self) -> set[int]:
        """Return the digests of the spans with which both system prompts end."""
        old = [span.digest for span in reversed(self.old.system)]
        new = [span.digest for span in reversed(self.new.system)]
        return set(new[: equal_length(old, new)])

    @cached_property
    def is_relative(self) -> bool:
        """Return whether the earlier prompt seems to come from the same code, in another conversation."""
        if self.in_same_session:
            return False
        if self.old.system and self.new.system:
            starts_alike = self.old.system[0].digest == self.new.system[0].digest
            return starts_alike or _are_similar(self.old.system, self.new.system)
        return _are_similar(self.old.tools, self.new.tools)

    @property
    def _rewrites_history(self) -> bool:
        """A question that has no reply yet is new or edited, and a reply that nothing old follows was regenerated."""
        if self.new.continues_stored or not self.new.has_reply_from(self.index):
            return False
        return self.resent_tokens > 0 or not self.old.has_reply_from(self.index)

    @property
    def _shares_history(self) -> bool:
        old_history = self.old.spans[self.old.history_start :]
        replies = (span for span in old_history if span.kind in REPLY_KINDS)
        last_message = islice((span for span in reversed(old_history) if span.kind != "system"), 1)
        return any(span.digest in self.new.distinct_digests for span in chain(replies, last_message))

    @property
    def _has_other_purpose(self) -> bool:
        """An agent asks for a title or a summary with another system prompt and other tools."""
        return self.old.tools_digest != self.new.tools_digest and not _are_similar(self.old.system, self.new.system)


def best_match(matches: list[Match]) -> Match | None:
    """Return the match with the longest shared prefix. Of equal ones, the first in the list wins."""
    return max(matches, key=lambda match: match.index, default=None)


def broken_match(matches: list[Match]) -> Match | None:
    """Return the earlier call whose prefix this one should have reused and did not. The list has the latest first."""
    own = [match for match in matches if match.in_same_session]
    longest_own = max((match.index for match in own), default=0)
    if any(match.is_unchanged and match.index == longest_own for match in own):
        return None

    best_own_tokens = max((match.shared_tokens for match in own), default=0)
    broken = [match for match in own if match.breaks_conversation and match.reusable_tokens >= best_own_tokens]
    if not broken:
        least = max((match.shared_tokens for match in matches), default=0) + CACHE_BLOCK_TOKENS
        broken = [match for match in _application_breaks(matches) if match.reusable_tokens >= least]
    most = max((match.reusable_tokens for match in broken), default=0)
    # A difference of a few tokens is no reason to name an older call in place of the latest.
    return next((match for match in broken if match.reusable_tokens > most - CACHE_BLOCK_TOKENS), None)


def frequency_of(broken: Match, matches: list[Match]) -> Frequency | None:
    """Return how often the prefix changes there between conversations, or None if it does so every time."""
    if broken.in_same_session:
        return None
    end = broken.index + 1
    earlier = [match.old for match in matches if match.is_relative or match.differs_in_first_question]
    versions = {tuple(outline.digests[:end]) for outline in earlier}
    if len(versions) == len(earlier):
        return None
    return Frequency(len(versions), len(earlier))


def _application_breaks(matches: list[Match]) -> list[Match]:
    """Retrieved documents rightly differ. Two conversations that happen to share some have no prefix to share."""
    broken = [match for match in matches if match.breaks_application]
    certain = [match for match in broken if match.kind != "system" or match.is_small_change]
    if certain or not broken:
        return certain
    relatives = [match for match in matches if match.is_relative]
    if len(relatives) < LEAST_RELATIVES:
        return []
    fixed = set.intersection(*(match.equal_ending for match in relatives))
    return [replace(match, fixed_digests=fixed) for match in broken]


def _are_similar(old: list[Span], new: list[Span]) -> bool:
    return _common_tokens(old, new) >= SIMILAR_SHARE * max(_tokens(old), _tokens(new))


def _tokens(spans: list[Span]) -> int:
    return sum(span.tokens for span in spans)


def _common_tokens(old: list[Span], new: list[Span]) -> int:
    # The loop below is faster on a plain dictionary.
    unused = dict(Counter([span.digest for span in old]))
    total = 0
    for span in new:
        if unused.get(span.digest):
            unused[span.digest] -= 1
            total += span.tokens
    return total
