"""The diagnosis's sentences. Changes are stored, and a finding's code is public, so codes must not change."""

from html import escape
from typing import NamedTuple

from django.utils.safestring import SafeString, mark_safe

from playground.language.phrases import Argument, Phrase, Wording

# These arguments are a client's own text, and are shown as code.
QUOTED_ARGUMENTS = ("before", "after", "tool", "tools")


class Edits(NamedTuple):
    replaced: Wording
    added: Wording
    removed: Wording


# What changed where a prefix broke.
MODEL_CHANGED = Wording("break_model", "The model changed from %(before)s to %(after)s.")
EFFORT_CHANGED = Wording("break_effort", "The effort changed from %(before)s to %(after)s.")
TOOLS_CHANGED = Wording("break_tools", "The tools or their order changed.")
TOOL_ADDED = Wording("break_tool_added", "The tool %(tool)s was added.")
TOOL_REMOVED = Wording("break_tool_removed", "The tool %(tool)s was removed.")
TOOLS_REORDERED = Wording("break_tool_order", "The order of the tools changed: %(after)s is now where %(before)s was.")
TOOL_KEYS_REORDERED = Wording("break_tool_key_order", "The order of the JSON keys changed in the tool %(tool)s.")
TOOL_EDITS = Edits(
    Wording("break_tool_text_replaced", "Tool %(tool)s: %(before)s changed to %(after)s."),
    Wording("break_tool_text_added", "Tool %(tool)s: %(after)s was added."),
    Wording("break_tool_text_removed", "Tool %(tool)s: %(before)s was removed."),
)
SYSTEM_ADDED = Wording("break_system_added", "A system prompt was added.")
SYSTEM_REMOVED = Wording("break_system_removed", "The system prompt was removed.")
SYSTEM_CHANGED = Wording("break_system", "The system prompt changed at line %(line)s.")
SYSTEM_EDITS = Edits(
    Wording("break_system_text_replaced", "System prompt, line %(line)s: %(before)s changed to %(after)s."),
    Wording("break_system_text_added", "System prompt, line %(line)s: %(after)s was added."),
    Wording("break_system_text_removed", "System prompt, line %(line)s: %(before)s was removed."),
)
MESSAGE_CHANGED = Wording("break_message", "Message %(message)s changed.")
MESSAGE_INSERTED = Wording("break_message_inserted", "Message %(message)s was inserted or moved.")
MESSAGE_EDITS = Edits(
    Wording("break_message_text_replaced", "Message %(message)s, line %(line)s: %(before)s changed to %(after)s."),
    Wording("break_message_text_added", "Message %(message)s, line %(line)s: %(after)s was added."),
    Wording("break_message_text_removed", "Message %(message)s, line %(line)s: %(before)s was removed."),
)
WINDOW_SLID = Wording(
    "break_sliding_window",
    "The history was shortened: %(count)s message was removed before message %(message)s.",
    "The history was shortened: %(count)s messages were removed before message %(message)s.",
)
REASONING_CLEARED = Wording(
    "break_reasoning_cleared",
    "The reasoning of message %(message)s was removed by the next user message, because clear_thinking is true.",
)
REASONING_LEFT_OUT = Wording("break_reasoning_left_out", "The reasoning of message %(message)s is no longer sent.")
REASONING_CHANGED = Wording("break_reasoning_changed", "The reasoning of message %(message)s changed.")

# What to do about a break.
KEEP_MODEL = Wording("advice_model", "Each model has its own cache. Use one model for the whole conversation.")
KEEP_EFFORT = Wording(
    "advice_effort",
    "Use the same effort in every call. It comes first in the prompt, so a change affects the whole cache.",
)
KEEP_TOOLS = Wording(
    "advice_tools",
    "Send the same tools in the same order in every call. They come before the system prompt in the cache.",
)
KEEP_SYSTEM = Wording("advice_system", "Keep the system prompt the same. Move text that changes to the last message.")
KEEP_HISTORY = Wording("advice_history", "Send earlier messages unchanged, and add new text only at the end.")
FIXED_TEXT_FIRST = Wording(
    "advice_question", "Put fixed text at the start of the message, and text that changes at the end."
)
SLIDE_RARELY = Wording("advice_window", "Shorten the history less often, and remove more messages each time.")
KEEP_REASONING = Wording(
    "advice_reasoning",
    "Send all reasoning back, and set clear_thinking to false. It is then billed at the cached price.",
)

# What a break or a miss cost in one call.
BILLED_AGAIN = Wording("billed_again", "About %(tokens)s tokens missed the cache, which cost %(amount)s extra.")
BILLED_AGAIN_UNPRICED = Wording(
    "billed_again_unpriced", "About %(tokens)s tokens missed the cache. Their price is unknown."
)
BREAK_NOT_BILLED = Wording("break_not_billed", "This call was not billed.")
BREAK_TOO_SHORT = Wording(
    "break_too_short", "This cost nothing extra, because fewer than %(limit)s tokens are never cached."
)
BREAK_COST_NOTHING = Wording(
    "break_cost_nothing", "This cost nothing extra, because no earlier text missed the cache as a result."
)
BREAK_AFTER_EXPIRY = Wording(
    "break_after_expiry", "This probably cost nothing extra. After a pause of %(idle)s, the cache had probably expired."
)
HOURS = Wording("idle_hours", "%(hours)s h %(minutes)s min")

# The cache, where the prefix did not break.
MISSED = Wording(
    "cache_missed",
    "The start of the prompt did not change, but none of it was cached. The pause before the call was %(idle)s.",
)
PARTLY_MISSED = Wording(
    "cache_partly_missed",
    "The start of the prompt did not change, but only part of it was cached. The pause before the call was %(idle)s.",
)
MISS_IS_PROVIDERS = Wording(
    "advice_miss",
    "Nothing in your request caused this. A provider’s cache can expire within minutes, and sometimes misses.",
)
PROBABLY_CLEARED = Wording(
    "reasoning_probably_cleared",
    "The provider probably removed the previous turn’s reasoning, because clear_thinking is not set. "
    "The cached part ends near that point.",
)
BILLING_HEADER_CHANGED = Wording(
    "billing_header_changed",
    "The billing header in the first line of Claude Code’s system prompt changed, and the cache missed.",
)
BILLING_HEADER_ADVICE = Wording(
    "advice_billing_header",
    "Some providers remove this line. If yours keeps it, sessions cannot share the cache for the text after it.",
)
TOO_SHORT = Wording("too_short_to_cache", "Every prompt is shorter than %(limit)s tokens, so none can be cached.")
CACHE_UNREPORTED = Wording(
    "cache_unreported", "The provider did not report cached tokens, so cache hits and misses cannot be confirmed."
)

# What else costs or breaks.
UNUSED_TOOLS = Wording(
    "unused_tools",
    "%(count)s tool was sent but never called: %(tools)s.",
    "%(count)s tools were sent but never called: %(tools)s.",
)
MANY_UNUSED_TOOLS = Wording(
    "many_unused_tools",
    "%(count)s tool was sent but never called. The largest are %(tools)s.",
    "%(count)s tools were sent but never called. The largest are %(tools)s.",
)
UNUSED_NAMELESS_TOOLS = Wording(
    "unused_nameless_tools", "%(count)s tool was sent but never called.", "%(count)s tools were sent but never called."
)
REMOVE_TOOLS = Wording("advice_unused_tools", "Remove the tools that this kind of task does not need.")
EFFORT_LEFT_AT_MAX = Wording("effort_left_at_max", "No effort is set, so the model uses its default, max.")
EFFORT_AT_MAX = Wording("effort_at_max", "The model reasons at the highest effort, max.")
TRY_LOWER_EFFORT = Wording(
    "advice_effort_max",
    "Try a lower effort, which uses fewer reasoning tokens. Compare the answers in the playground first.",
)
NO_ANSWER = Wording("cut_off_before_answer", "Reasoning used the whole output limit, so there was no answer.")
ANSWER_CUT_OFF = Wording("cut_off_by_reasoning", "Reasoning used most of the output limit, and the answer was cut off.")
RAISE_LIMIT = Wording("advice_cut_off", "Raise the output limit, or lower the effort.")
RETRIED = Wording("retries", "The same prompt was sent again after a call that did not complete.")
RETRY_ADVICE = Wording("advice_retries", "Open the first attempt to see why it did not complete.")
REPEATED = Wording("repeats", "The same prompt was sent more than once.")
REPEAT_ADVICE = Wording(
    "advice_repeats", "If you did not intend this, check your client’s timeout, or reuse the first answer."
)
LOOP_REASONING_DROPPED = Wording(
    "loop_reasoning_dropped", "The model’s reasoning was not sent back with the results of its tool calls."
)
SEND_LOOP_REASONING = Wording(
    "advice_loop_reasoning", "Send each reply back with its reasoning. GLM needs it to continue its work."
)


def as_html(phrase: Phrase) -> SafeString:
    """Return the sentence with the client's own words as code. Every argument is escaped."""
    arguments: dict[str, Argument] = {}
    for name, value in phrase.arguments.items():
        if isinstance(value, int):
            arguments[name] = value
        elif name not in QUOTED_ARGUMENTS:
            arguments[name] = escape(str(value))
        elif isinstance(value, list):
            arguments[name] = list(map(_as_code, value))
        else:
            arguments[name] = _as_code(value)
    return mark_safe(str(Phrase(phrase.code, arguments)))


def _as_code(value: str | Phrase) -> str:
    return f"<code>{escape(str(value))}</code>"
