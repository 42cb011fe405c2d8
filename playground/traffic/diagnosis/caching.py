"""What became of one call's cache: a break that the request caused, or a miss that it did not."""

from msgspec.structs import replace

from playground.costs.formatting import duration
from playground.language.phrases import Phrase

from . import wording
from .analysis.outlines import CACHE_BLOCK_TOKENS, CacheBreak, EarlierCall
from .calls import AnalysedCall
from .findings import CallFinding

# After this long without a call, a cache is taken to be empty, so a break costs nothing more.
EXPIRED_SECONDS = 3600
# Hits are whole blocks and our counts are estimates, so a smaller shortfall is no miss.
LEAST_MISSED_TOKENS = 2 * CACHE_BLOCK_TOKENS
ADVICE = {
    "model": wording.KEEP_MODEL(),
    "effort": wording.KEEP_EFFORT(),
    "tools": wording.KEEP_TOOLS(),
    "system": wording.KEEP_SYSTEM(),
    "history": wording.KEEP_HISTORY(),
    "reasoning": wording.KEEP_REASONING(),
}


def cache_finding(call: AnalysedCall) -> CallFinding | None:
    analysis = call.analysis
    if analysis.cache_break:
        return _break_finding(call, analysis.cache_break)
    earlier = analysis.best_earlier
    # A call that starts before the earlier one has ended may find nothing in the cache yet.
    if earlier is None or earlier.idle < 0 or call.cached is None:
        return None
    return _miss_finding(call, earlier)


def _break_finding(call: AnalysedCall, cache_break: CacheBreak) -> CallFinding:
    advice = ADVICE[cache_break.kind]
    if cache_break.change.code == wording.WINDOW_SLID.code:
        advice = wording.SLIDE_RARELY()
    elif cache_break.is_in_first_question:
        advice = wording.FIXED_TEXT_FIRST()
    reusable = min(call.scaled(cache_break.reusable_tokens), call.input_tokens)
    shared = call.scaled(call.analysis.shared_tokens)
    tokens = reusable - call.cached_tokens
    if not _was_hit(call, shared):
        # What came before the break missed too, and the break is not to blame for that.
        tokens = reusable - shared

    remark = None
    if call.was_free:
        remark = wording.BREAK_NOT_BILLED()
    elif reusable < CACHE_BLOCK_TOKENS:
        remark = wording.BREAK_TOO_SHORT(limit=CACHE_BLOCK_TOKENS)
    elif tokens <= 0:
        remark = wording.BREAK_COST_NOTHING()
    elif cache_break.earlier.idle > EXPIRED_SECONDS:
        remark = wording.BREAK_AFTER_EXPIRY(idle=_idle_text(cache_break.earlier))
    if remark:
        tokens = 0
    finding = _billed_again(call, cache_break.change, advice, tokens, cache_break.earlier)
    return replace(finding, break_kind=cache_break.kind, remark=remark, frequency=cache_break.frequency)


def _miss_finding(call: AnalysedCall, earlier: EarlierCall) -> CallFinding | None:
    analysis = call.analysis
    cached = call.cached_tokens
    shared = call.scaled(analysis.shared_tokens)
    missed = shared - cached
    if missed < LEAST_MISSED_TOKENS:
        return None
    if cached and analysis.shared_if_cleared is not None:
        before_reasoning = call.scaled(analysis.shared_if_cleared)
        if abs(cached - before_reasoning) < missed / 2:
            return _billed_again(call, wording.PROBABLY_CLEARED(), wording.KEEP_REASONING(), missed, earlier)
    if analysis.billing_header_changed and cached < call.scaled(analysis.tool_tokens + analysis.system_tokens // 2):
        missed = shared - max(cached, call.scaled(analysis.tool_tokens))
        return _billed_again(call, wording.BILLING_HEADER_CHANGED(), wording.BILLING_HEADER_ADVICE(), missed, earlier)
    if _was_hit(call, shared):
        return None

    problem = wording.MISSED(idle=_idle_text(earlier))
    if cached:
        problem = wording.PARTLY_MISSED(idle=_idle_text(earlier))
    return replace(_billed_again(call, problem, wording.MISS_IS_PROVIDERS(), missed, earlier), is_avoidable=False)


def _was_hit(call: AnalysedCall, shared_tokens: int) -> bool:
    return call.cached_tokens > shared_tokens / 2


def _billed_again(
    call: AnalysedCall, problem: Phrase, advice: Phrase, tokens: int, earlier: EarlierCall
) -> CallFinding:
    tokens = max(tokens, 0)
    return CallFinding(
        call.position,
        problem,
        advice,
        "billed_again",
        tokens,
        call.price_of_miss(tokens),
        earlier=earlier,
        reported_input=call.input,
        reported_cached=call.cached,
    )


def _idle_text(earlier: EarlierCall) -> str:
    hours, seconds = divmod(round(earlier.idle), 3600)
    if hours:
        return str(wording.HOURS(hours=hours, minutes=seconds // 60))
    return duration(earlier.idle * 1000)
