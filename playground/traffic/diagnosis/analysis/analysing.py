"""Analyses one call that has ended: lays its prompt out as GLM's template does, and compares it with earlier ones."""

from collections import defaultdict
from datetime import timedelta
from typing import Any

from playground.catalog.types import NO_THINKING, STORED_ID, THINKING_DISABLED
from playground.costs.pricing import chat_template
from playground.traffic.models import Call, RecentPrompt
from playground.traffic.segments import REPLY_KINDS
from playground.wire.replies.reply import Reply
from playground.wire.transcript import Json

from .bodies import Body
from .changes import broken_question, describe
from .matching import Match, best_match, broken_match, frequency_of
from .outlines import (
    Analysis,
    CacheBreak,
    EarlierCall,
    Outline,
    Span,
    kept_name,
    likely_tokens,
    short_digest,
)

EFFORT_PATHS = ("reasoning_effort", "reasoning.effort", "output_config.effort", "chat_template_kwargs.reasoning_effort")
CLEAR_THINKING_PATHS = ("chat_template_kwargs.clear_thinking", "thinking.clear_thinking")
# Not translated: it stands beside the names of levels, which are the provider's.
DEFAULT_EFFORT = "default"
TOOL_INSTRUCTIONS = Span("tool", short_digest("tools"), chat_template.TOOL_INSTRUCTIONS.likely)


def outline_of(call: Call, reply: Reply, body: Body, earlier: list[RecentPrompt]) -> Outline:
    settings = body.settings
    entry = call.run.entry
    effort = entry.effort or _effort_as_written(settings)
    spans = [
        Span("model", short_digest("model", call.model), chat_template.REQUEST.likely, name=call.model),
        Span("effort", short_digest("effort", effort), chat_template.EFFORT_LINE.likely, name=effort),
    ]
    if body.tools:
        spans += [TOOL_INSTRUCTIONS, *body.tools]
    spans += body.system

    messages = body.messages
    continues_stored = bool(settings.get(STORED_ID))
    if continues_stored:
        known_tokens = sum(span.tokens for span in spans + messages)
        messages = _stored_messages(str(settings[STORED_ID]), earlier, (entry.input or 0) - known_tokens) + messages
    if _first_value(settings, CLEAR_THINKING_PATHS) is True:
        messages = _without_earlier_reasoning(messages)

    outline = Outline(spans + messages, len(spans), call.created + timedelta(milliseconds=reply.timing.total))
    outline.continues_stored = continues_stored
    outline.billing_header = body.billing_header
    outline.reply_had_reasoning = bool(entry.reasoning or reply.message.reasoning)
    if body.format == "responses":
        outline.stored_reply = _stored_span(reply.id, entry.output or 0)
    return outline


def analyse(call: Call, reply: Reply, body: Body, outline: Outline, matches: list[Match]) -> Analysis:
    """`matches` holds the earlier prompts, with the latest first."""
    analysis = _measure(outline)
    called = {span.name for span in outline.spans if span.kind == "call"}
    called.update(kept_name(name, body.has_text) for name in _tools_called_in(reply))
    analysis.called_tools = sorted(called)
    analysis.effort_was_set = _first_value(body.settings, EFFORT_PATHS) is not None
    analysis.reasoning_tokens = round(likely_tokens(reply.message.reasoning))
    if reply.ending.cause == "length_reasoning":
        analysis.cut_off = "before_answer"
    elif reply.ending.cause == "length":
        analysis.cut_off = "in_answer"

    best = best_match(matches)
    if best is None:
        return analysis
    analysis.best_earlier = _earlier_call(call, best)
    analysis.shared_tokens = best.shared_tokens
    analysis.billing_header_changed = best.old.billing_header != outline.billing_header
    if body.format == "chat" and _first_value(body.settings, CLEAR_THINKING_PATHS) is None:
        analysis.shared_if_cleared = _shared_if_cleared(best)

    broken = broken_match(matches) or broken_question(matches, body, call.session.archive_id)
    if broken:
        change = describe(broken, body, call.session.archive_id)
        reusable = broken.reusable_tokens + change.equal_tokens_before + change.equal_tokens_after
        analysis.shared_tokens = max(best.shared_tokens, broken.shared_tokens + change.equal_tokens_before)
        earlier = _earlier_call(call, broken)
        analysis.cache_break = CacheBreak(broken.kind, change.phrase, earlier, reusable, frequency_of(broken, matches))
        analysis.cache_break.is_in_first_question = broken.differs_in_first_question
    previous = broken or best_match([match for match in matches if match.in_same_session])
    if previous and previous.in_same_session and previous.old.reply_had_reasoning:
        is_longer = len(outline.spans) > len(previous.old.spans)
        analysis.dropped_loop_reasoning = is_longer and _ends_in_loop_without_reasoning(outline)
    return analysis


def _measure(outline: Outline) -> Analysis:
    tokens: dict[str, int] = defaultdict(int)
    for span in outline.spans:
        tokens[span.kind] += span.tokens
    return Analysis(
        prompt_digest=hash(tuple(outline.digests)),
        tools_digest=outline.tools_digest,
        tool_tokens=tokens.pop("tool", 0),
        system_tokens=tokens.pop("system", 0),
        result_tokens=tokens.pop("result", 0),
        history_tokens=sum(tokens.values()),
    )


def _tools_called_in(reply: Reply) -> list[str]:
    names = [str(call.opaque.get("namespace") or call.name) for call in reply.message.calls]
    if reply.searches:
        names.append("web_search")
    return names


def _earlier_call(call: Call, match: Match) -> EarlierCall:
    idle = call.created - match.old.ended
    return EarlierCall(match.earlier.session_id, match.earlier.position, round(idle.total_seconds(), 1))


def _effort_as_written(settings: Json) -> str:
    """This is for a model whose levels the catalog does not know."""
    if _first_value(settings, ("thinking.type",)) == THINKING_DISABLED:
        return NO_THINKING
    return kept_name(str(_first_value(settings, EFFORT_PATHS) or DEFAULT_EFFORT), keeps_names=True)


def _first_value(settings: Json, paths: tuple[str, ...]) -> Any:
    for path in paths:
        value: Any = settings
        for key in path.split("."):
            value = value.get(key) if isinstance(value, dict) else None
        if value is not None:
            return value
    return None


def _stored_span(response_id: str, tokens: int) -> Span:
    return Span("assistant", short_digest("response", response_id), tokens)


def _stored_messages(response_id: str, earlier: list[RecentPrompt], unexplained_tokens: int) -> list[Span]:
    """Return the history that the provider puts before the messages. It does not bring back tools or instructions."""
    whole_history = _stored_span(response_id, max(unexplained_tokens, 0))
    for prompt in earlier:
        outline = prompt.outline
        if outline.stored_reply and outline.stored_reply.digest == whole_history.digest:
            return [*outline.spans[outline.messages_start :], outline.stored_reply]
    return [whole_history]


def _last_question(spans: list[Span]) -> int:
    return next((index for index in reversed(range(len(spans))) if spans[index].kind == "user"), 0)


def _without_earlier_reasoning(spans: list[Span]) -> list[Span]:
    question = _last_question(spans)
    return [span for span in spans[:question] if span.kind != "reasoning"] + spans[question:]


def _shared_if_cleared(match: Match) -> int | None:
    """Return the tokens before the reasoning that the earlier prompt held, and that a new question would clear."""
    if _last_question(match.new.spans) < match.index:
        return None
    for index in range(_last_question(match.old.spans), match.index):
        if match.old.spans[index].kind == "reasoning":
            return match.new.tokens_before[index]
    return None


def _ends_in_loop_without_reasoning(outline: Outline) -> bool:
    """Return whether the last reply called a tool, is answered by results alone, and comes without its reasoning."""
    reply_kinds = set()
    for span in reversed(outline.spans):
        if span.kind in REPLY_KINDS:
            reply_kinds.add(span.kind)
        elif reply_kinds or span.kind == "user":
            break
    return "call" in reply_kinds and "reasoning" not in reply_kinds
