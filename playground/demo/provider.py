"""The provider's addresses, apart from how bytes reach them. Any key, or none, is accepted."""

from urllib.parse import parse_qsl

import msgspec

from . import chat, messages, responses
from .memory import PrefixCache, Store
from .playback import Answer, as_json, as_stream, as_whole
from .prompt import PROVIDER, Json, Prompt, Refusal
from .reply import Reply
from .script import compose

MAX_BODY = 128 * 2**20
RETRY_AFTER = 2


class DemoProvider:
    def __init__(self) -> None:
        self._cache, self._store = PrefixCache(), Store()

    def answer(self, method: str, address: str, content: bytes) -> Answer:
        path, _, query = address.partition("?")
        try:
            if len(content) > MAX_BODY:
                raise Refusal(f"The request is larger than {MAX_BODY // 2**20} MB.", 413)
            return self._route(method, path, dict(parse_qsl(query)), content)
        except (msgspec.DecodeError, UnicodeError, RecursionError) as problem:
            refusal = Refusal(f"The request body is not valid: {str(problem)[:300]}")
        except Refusal as raised:
            refusal = raised
        shape = messages.error if path == PROVIDER.paths["messages"] else chat.error
        answer = as_json(shape(refusal), refusal.status)
        if refusal.status == 429:
            answer.headers["retry-after"] = str(RETRY_AFTER)
        return answer

    def _route(self, method: str, path: str, query: dict[str, str], content: bytes) -> Answer:
        match method, path.split("/")[1:]:
            case "POST", ["v1", "chat", "completions"]:
                return self._chat(_decode(content))
            case "POST", ["v1", "messages"]:
                return self._messages(_decode(content))
            case "POST", ["v1", "responses"]:
                return self._responses(_decode(content), len(content))
            case "GET", ["v1", "models"]:
                models = [{"id": id, "object": "model", "created": 0, "owned_by": "demo"} for id in PROVIDER.models]
                return as_json({"object": "list", "data": models})
            case "GET", ["v1", "responses", id]:
                return as_json(self._store.get(id).response)
            case "GET", ["v1", "responses", id, "input_items"]:
                return as_json(self._store.get(id).page(query))
            case "DELETE", ["v1", "responses", id]:
                return as_json(self._store.delete(id))
        raise Refusal(f"The Demo provider has no {method} {path[:200]}.", 404)

    def _reply(self, prompt: Prompt) -> Reply:
        prompt.check()
        counts = self._cache.count(prompt)
        reply = compose(prompt)
        reply.input_tokens, reply.cached_tokens = counts
        return reply

    def _chat(self, body: Json) -> Answer:
        reply = self._reply(prompt := chat.read(body))
        if body.get("stream"):
            return as_stream(chat.events(prompt, reply), reply, last=b"data: [DONE]\n\n")
        return as_whole(chat.whole(prompt, reply), reply)

    def _messages(self, body: Json) -> Answer:
        reply = self._reply(prompt := messages.read(body))
        if body.get("stream"):
            return as_stream(messages.events(prompt, reply), reply)
        return as_whole(messages.whole(prompt, reply), reply)

    def _responses(self, body: Json, size: int) -> Answer:
        previous = body.get("previous_response_id")
        history = self._store.get(str(previous), "previous_response_id").history if previous else []
        reply = self._reply(prompt := responses.read(body, history))
        response = responses.whole(prompt, reply)
        if body.get("store") and not reply.fault and response["status"] != "failed":
            items = responses.input_items(body)
            self._store.add(response, items, history + responses.turns_of(items + response["output"]), size)
        return as_stream(responses.events(response, reply), reply) if body.get("stream") else as_whole(response, reply)


def _decode(content: bytes) -> Json:
    return msgspec.json.decode(content, type=Json)
