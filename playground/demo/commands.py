"""Commands at the start of the last user message, each of which shows one way for a reply to go."""

import re

from .bench import CHUNK_SIZE, MIN_CHUNKS, SHAPES, bench_text
from .calls import choose_calls
from .prompt import Prompt, Refusal, Tool
from .reply import MAX_CHUNKS, Call, Reply, chunks

ERRORS = {
    "400": "The request is not valid.",
    "401": "The API key is not valid.",
    "402": "The balance is too low.",
    "403": "This key may not use this model.",
    "404": "The model was not found.",
    "429": "Too many requests.",
    "500": "Internal error.",
    "502": "The upstream service did not answer.",
    "503": "The service is overloaded.",
}
HELP = f"""This is a scripted Demo reply. Start a message with one of these:

- `/error 401`: an HTTP error ({", ".join(ERRORS)})
- `/finish sensitive`: end with this reason, or any other, such as `length` or `network_error`
- `/cut`: close the stream with no ending
- `/stall`: go silent until you stop it
- `/echo TEXT`: answer with exactly this text
- `/count 300 rate=50`: count, at this many numbers a second
- `/loop`: call a tool with the same arguments for ever
- `/bench shape=prose chunks=1000 rate=0`: a long reply ({", ".join(SHAPES)})
- `/help`: this list
"""
COMMAND = re.compile(r"\s*/(error|finish|cut|stall|echo|count|loop|bench|help)(?:\r\n|\s|\Z)")
MAX_RATE = 1_000_000


def obey(prompt: Prompt) -> Reply | None:
    found = COMMAND.match(prompt.question.text)
    if not found or (prompt.turns[-1].role == "tool" and found[1] != "loop"):
        return None
    rest = prompt.question.text[found.end() :]
    words = rest[:200].split()
    first = words[0] if words and "=" not in words[0] else ""
    options = {name: value for name, _, value in (word.partition("=") for word in words)}
    match found[1]:
        case "error" if first in ERRORS:
            raise Refusal(f"{ERRORS[first]} This is a scripted Demo error.", int(first))
        case "error":
            raise Refusal(f"/error takes one of {', '.join(ERRORS)}.")
        case "finish":
            return Reply(chunks("This scripted Demo reply ends as you asked."), finish=first or "stop")
        case "cut" | "stall":
            return Reply(chunks("This scripted Demo reply never reaches its"), fault=found[1])
        case "echo":
            return Reply(chunks(rest))
        case "count":
            last, rate = _number("The count", first or "300", 1, MAX_CHUNKS), _rate(options, "50")
            return Reply(["1", *(f" {number}" for number in range(2, last + 1))], rate=rate)
        case "loop" if prompt.tools:
            return Reply(calls=choose_calls(prompt)[:1], finish="tool_calls")
        case "loop":
            raise Refusal("/loop needs a tool to call.")
        case "bench":
            return _bench(prompt, options)
    return Reply(chunks(HELP))


def _bench(prompt: Prompt, options: dict[str, str]) -> Reply:
    if (shape := options.get("shape", "prose")) not in SHAPES:
        raise Refusal(f"shape is one of {', '.join(SHAPES)}.")
    text = bench_text(shape, _number("chunks", options.get("chunks", "1000"), MIN_CHUNKS, MAX_CHUNKS))
    pieces, rate = [text[at : at + CHUNK_SIZE] for at in range(0, len(text), CHUNK_SIZE)], _rate(options, "0")
    if shape == "arguments":
        tool = prompt.tools[0] if prompt.tools else Tool("write_text")
        return Reply(calls=[Call(tool, pieces, always_split=True)], finish="tool_calls", rate=rate)
    return Reply(reasoning=pieces, rate=rate) if shape == "reasoning" else Reply(pieces, rate=rate)


def _rate(options: dict[str, str], default: str) -> int:
    return _number("rate", options.get("rate", default), 0, MAX_RATE)


def _number(name: str, text: str, low: int, high: int) -> int:
    digits = text.replace(",", "")
    if not digits.isdecimal() or not low <= int(digits) <= high:
        raise Refusal(f"{name} is a whole number from {low} to {high:,}.")
    return int(digits)
