"""What to say: a command's reply, else tool calls, an answer to their results, a sum, or a tour of the request."""

import json
import re
from itertools import takewhile

from . import arithmetic
from .calls import choose_calls
from .commands import obey
from .prompt import Prompt
from .reply import Reply, Source, chunks

RATE = 130
SUM_SECONDS = 0.05
NOTICE = "This is a scripted Demo reply: no model ran, and nothing was charged."
THOUGHTS = [
    "I will read the request and see which settings came with it.",
    " A short answer with a clear shape will serve best.",
    " First the facts, then one example.",
    "\n\nIs anything missing? A higher effort means more of this checking.",
    " Reasoning counts as output, so it takes both time and money.",
    " It all holds, so I can answer now.",
]
THOUGHTS_BY_EFFORT = {"off": 0, "low": 1, "high": 3, "max": 6}
TOUR = r"""{notice}

## What arrived

| Setting | Value |
|---|---|
{rows}

Reasoning is billed as output, and cached input costs less:

```python
cost = (tokens_in - cached) * rate_in + cached * rate_cached + tokens_out * rate_out
```

So the cache saves \(c \cdot (r_{{in}} - r_{{cached}})\) on each turn. Send `/help` to see **other endings**."""


def compose(prompt: Prompt) -> Reply:
    reply = obey(prompt) or _converse(prompt)
    reply.stop_at(prompt.setting("stop") or [])
    reply.limit_to(prompt.setting("max_output") or prompt.target.model.max_output)
    return reply


def _converse(prompt: Prompt) -> Reply:
    reasoning = chunks("".join(THOUGHTS[: THOUGHTS_BY_EFFORT[prompt.effort]]))
    reply = Reply(reasoning=reasoning, sources=_search(prompt), rate=RATE)
    results = [turn.text for turn in takewhile(lambda turn: turn.role == "tool", reversed(prompt.turns))][::-1]
    as_json = prompt.setting("json") == "json_object"
    if prompt.tools and prompt.turns[-1].role == "user" and prompt.setting("tool_choice") != "none":
        reply.calls, reply.finish = choose_calls(prompt), "tool_calls"
    elif (
        not results and (number := arithmetic.answer(prompt.excerpt, prompt.target.model.id, prompt.effort)) is not None
    ):
        reply.text = chunks(json.dumps({"answer": number}) if as_json else str(number))
        reply.rate = reply.output_tokens / SUM_SECONDS
    elif as_json:
        facts = {"notice": NOTICE, "settings": _settings(prompt), "tool_results": [text[:500] for text in results]}
        reply.text = chunks(json.dumps(facts, ensure_ascii=False))
    else:
        opening = _quote(results) if results else _tour(prompt)
        reply.text = chunks("\n\n".join([opening, *_remarks(prompt, reply.sources)]))
    return reply


def _settings(prompt: Prompt) -> dict[str, object]:
    """Free text is left out: it may be private, and an answer can be shared."""
    shown = {path: value for path, value in prompt.values.items() if prompt.target.parameters[path].kind != "text"}
    shown = {path: len(value) if isinstance(value, list) else value for path, value in shown.items()}
    messages = sum(turn.role in ("user", "assistant") for turn in prompt.turns)
    return {"model": prompt.target.model.id, "messages": messages, "effort level": prompt.effort} | shown


def _tour(prompt: Prompt) -> str:
    rows = (f"| {name} | `{str(value).lower()}` |" for name, value in _settings(prompt).items())
    return TOUR.format(notice=NOTICE, rows="\n".join(rows))


def _quote(results: list[str]) -> str:
    quotes = (re.sub(r"(?m)^", "> ", text[:500]) for text in results)
    return "\n\n".join([NOTICE, "The tools returned:", *quotes])


def _remarks(prompt: Prompt, sources: list[Source]) -> list[str]:
    remarks = []
    if images := prompt.question.images:
        remarks.append(f"I received {images} image{'s' * (images > 1)}, but a script cannot see.")
    if "retrieval.knowledge_id" in prompt.values:
        remarks.append("A real provider would have searched your knowledge base.")
    if sources:
        remarks.append(f"A pretend web search found {', '.join(source.link for source in sources[:3])}.")
    return remarks


def _search(prompt: Prompt) -> list[Source]:
    count = prompt.values.get("web_search.count", 3) if "web_search.enable" in prompt.values else 0
    return [Source(f"Demo source {n}", f"https://example.com/source-{n}") for n in range(1, count + 1)]
