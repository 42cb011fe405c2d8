"""Says what changed where a prefix broke. It quotes the two texts if both were kept."""

import json

from msgspec import Struct

from playground.language.phrases import Phrase
from playground.traffic.diagnosis import wording
from playground.traffic.segments import Segment

from .bodies import Body, load_blobs, segments_in
from .excerpts import equal_ends, equal_from_next_line, first_difference
from .matching import SMALL_CHANGE_SHARE, Match
from .outlines import CACHE_BLOCK_TOKENS, NO_SOURCE, CacheBreak, Outline, Span, span_digest


class Change(Struct, frozen=True):
    phrase: Phrase
    # In the span that changed, this many tokens before the change are equal, and this many after it.
    equal_tokens_before: int = 0
    equal_tokens_after: int = 0


def describe(match: Match, body: Body, archive_id: int) -> Change:
    """`body` and `archive_id` are those of the later call."""
    return _Describer(match, body, archive_id).change()


def broken_question(matches: list[Match], body: Body, archive_id: int) -> Match | None:
    """Return the earlier call, if each conversation opens with one long text that has a small change near its top.

    Some applications put their instructions in the question. One such pair of calls may be a question that was edited.
    """
    alike = [match for match in matches if match.differs_in_first_question][:2]
    if len(alike) < 2 or any(match.index > alike[0].index for match in matches):
        return None
    for match in alike:
        change = describe(match, body, archive_id)
        lost_tokens = match.new.spans[match.index].tokens - change.equal_tokens_before
        if change.equal_tokens_after < max((1 - SMALL_CHANGE_SHARE) * lost_tokens, 2 * CACHE_BLOCK_TOKENS):
            return None
    return alike[0]


def without_quotation(cache_break: CacheBreak) -> Phrase:
    """Return the change as it reads when the earlier call's text is not kept."""
    arguments = cache_break.change.arguments
    if cache_break.kind == "tools":
        return wording.TOOLS_CHANGED()
    if cache_break.kind == "system" and "line" in arguments:
        return wording.SYSTEM_CHANGED(line=arguments["line"])
    if cache_break.kind == "history" and "line" in arguments:
        return wording.MESSAGE_CHANGED(message=arguments["message"])
    return cache_break.change


class _Describer:
    def __init__(self, match: Match, body: Body, archive_id: int) -> None:
        self.match = match
        self.body = body
        self.old_archive_id = match.earlier.session.archive_id
        self.new_archive_id = archive_id
        self.old_span = match.old.spans[match.index]
        self.new_span = match.new.spans[match.index]
        self.can_quote = body.has_text and match.earlier.has_text

    def change(self) -> Change:
        kind = self.match.kind
        if kind == "model":
            return Change(wording.MODEL_CHANGED(before=self.old_span.name, after=self.new_span.name))
        if kind == "effort":
            return Change(wording.EFFORT_CHANGED(before=self.old_span.name, after=self.new_span.name))
        if kind == "tools":
            return self._tools_change()
        if kind == "system":
            return Change(self._system_change())
        if kind == "reasoning":
            return Change(self._reasoning_change())
        return self._history_change()

    def _tools_change(self) -> Change:
        old_names = [span.name for span in self.match.old.tools]
        new_names = [span.name for span in self.match.new.tools]
        if not self.can_quote:
            return Change(wording.TOOLS_CHANGED())
        old_name = self._tool_name(self.old_span, old_names)
        new_name = self._tool_name(self.new_span, new_names)
        if new_name and new_name not in old_names:
            return Change(wording.TOOL_ADDED(tool=new_name))
        if old_name and old_name not in new_names:
            return Change(wording.TOOL_REMOVED(tool=old_name))
        if old_name and new_name and old_name != new_name:
            return Change(wording.TOOLS_REORDERED(before=old_name, after=new_name))
        texts = self._texts("tools")
        if texts is None:
            return Change(wording.TOOLS_CHANGED())
        if json.loads(texts[0]) == json.loads(texts[1]):
            return self._within_span(wording.TOOL_KEYS_REORDERED(tool=new_name), *texts)
        return self._within_span(_quoted(wording.TOOL_EDITS, *texts, tool=new_name), *texts)

    @staticmethod
    def _tool_name(span: Span, names: list[str]) -> str:
        """The template's own paragraph about tools has no name, and stands for the first tool."""
        if span.kind != "tool":
            return ""
        return span.name or names[0]

    def _system_change(self) -> Phrase:
        if not self.match.new.system:
            return wording.SYSTEM_REMOVED()
        if not self.match.old.system:
            return wording.SYSTEM_ADDED()
        if self.can_quote:
            old_text = self._system_text(self.match.old, self.old_archive_id)
            new_text = self._system_text(self.match.new, self.new_archive_id)
            if old_text != new_text:
                return _quoted(wording.SYSTEM_EDITS, old_text, new_text)
        return wording.SYSTEM_CHANGED(line=self.new_span.line or self.old_span.line)

    def _reasoning_change(self) -> Phrase:
        if self.new_span.kind == "reasoning":
            return wording.REASONING_CHANGED(message=self._message_number())
        was_sent = any(span.digest == self.old_span.digest for span in self.body.messages)
        if was_sent:
            return wording.REASONING_CLEARED(message=self._message_number())
        return wording.REASONING_LEFT_OUT(message=self._message_number())

    def _history_change(self) -> Change:
        message = self._message_number()
        dropped = self._dropped_messages()
        if dropped:
            return Change(wording.WINDOW_SLID(count=dropped, message=message))
        if self.old_span.kind != self.new_span.kind or self._is_insertion():
            return Change(wording.MESSAGE_INSERTED(message=message))
        texts = self._texts(self.body.history_key)
        if texts is None or texts[0] == texts[1] or self.new_span.kind == "attachment":
            return Change(wording.MESSAGE_CHANGED(message=message))
        phrase = _quoted(wording.MESSAGE_EDITS, *texts, message=message)
        if self.new_span.kind == "system":
            return Change(phrase)
        return self._within_span(phrase, *texts)

    def _dropped_messages(self) -> int:
        """Return how many messages were left out, if the prompt goes on with what followed them before."""
        old = self.match.old.digests
        new = self.match.new.digests
        start = self.match.index
        for later in range(start + 1, len(old)):
            length = min(len(old) - later, 3)
            if old[later] == new[start] and old[later : later + length] == new[start : start + length]:
                spans = self.match.old.spans
                return len(
                    {span.source for span in spans[start:later]} - {spans[later].source, spans[start - 1].source}
                )
        return 0

    def _is_insertion(self) -> bool:
        rest = self.match.old.digests[self.match.index :][:3]
        following = self.match.new.digests[self.match.index + 1 :]
        if rest[0] not in following or self.new_span.kind == "system":
            return False
        return following[following.index(rest[0]) :][: len(rest)] == rest

    def _message_number(self) -> int:
        sources = self.body.message_sources
        if self.new_span.source in sources:
            return sources.index(self.new_span.source) + 1
        return 1

    def _within_span(self, phrase: Phrase, old_text: str, new_text: str) -> Change:
        start, end = equal_ends(old_text, new_text)
        end = max(end, equal_from_next_line(old_text, new_text, start))
        tokens_a_character = self.new_span.tokens / max(len(new_text), 1)
        return Change(phrase, round(start * tokens_a_character), round(end * tokens_a_character))

    def _texts(self, key: str) -> tuple[str, str] | None:
        """Return the texts of the two spans that differ, which are in this field of the bodies."""
        if not self.can_quote:
            return None
        old = self._segment_of(self.old_span, key, self.old_archive_id)
        new = self._segment_of(self.new_span, key, self.new_archive_id)
        if old is None or new is None:
            return None
        return old.text, new.text

    def _segment_of(self, span: Span, key: str, archive_id: int) -> Segment | None:
        if span.source == NO_SOURCE:
            return None
        value = load_blobs(archive_id, [span.source]).get(span.source)
        for segment in segments_in(self.body.format, key, value):
            # A system message is cut into chunks, so none of its spans has the digest of the whole.
            if span_digest(segment) == span.digest or segment.kind == span.kind == "system":
                return segment
        return None

    def _system_text(self, outline: Outline, archive_id: int) -> str:
        keys_by_source = {}
        for index, span in enumerate(outline.spans[: outline.history_start]):
            if span.kind == "system" and index < outline.messages_start:
                keys_by_source[span.source] = self.body.system_key
            elif span.kind == "system":
                keys_by_source[span.source] = self.body.history_key
        values = load_blobs(archive_id, keys_by_source)
        texts = []
        for source, key in keys_by_source.items():
            found = segments_in(self.body.format, key, values.get(source))
            texts += [segment.text for segment in found if segment.kind == "system"]
        return "\n".join(texts)


def _quoted(edits: wording.Edits, old_text: str, new_text: str, **place: str | int) -> Phrase:
    difference = first_difference(old_text, new_text)
    if not difference.before:
        return edits.added(line=difference.line, after=difference.after, **place)
    if not difference.after:
        return edits.removed(line=difference.line, before=difference.before, **place)
    return edits.replaced(line=difference.line, before=difference.before, after=difference.after, **place)
