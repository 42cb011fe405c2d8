"""What the provider remembers between requests. Both kinds are bounded, and forget the oldest first."""

import hashlib
from collections import OrderedDict
from dataclasses import dataclass

import msgspec

from .prompt import Json, Prompt, Refusal, Turn, count_tokens
from .reply import new_id

MAX_PREFIXES = 20_000
MAX_STORED = 1000
MAX_STORED_BYTES = 64 * 2**20


class PrefixCache:
    def __init__(self) -> None:
        self._seen: OrderedDict[bytes, None] = OrderedDict()

    def count(self, prompt: Prompt) -> tuple[int, int]:
        """Input tokens, and those among them that this model has seen as a prefix. The last turn is never cached."""
        definitions = [(tool.name, tool.description, tool.schema) for tool in prompt.tools]
        tools = msgspec.json.encode(definitions).decode() if definitions else ""
        total, cached = count_tokens(tools), 0
        digest, prefixes = hashlib.sha256(f"{prompt.target.model.id}{tools}".encode()), list[bytes]()
        for turn in prompt.turns:
            if prefixes and prefixes[-1] in self._seen:
                cached = total
            total += turn.tokens
            digest.update(f"\0{turn.role}\0{turn.images}\0{turn.text}".encode())
            prefixes.append(digest.digest())
        if total > (context := prompt.target.model.context):
            raise Refusal(f"The prompt has {total:,} tokens; the context holds {context:,}.", code="1261")
        for prefix in prefixes:
            self._seen[prefix] = None
            self._seen.move_to_end(prefix)
        while len(self._seen) > MAX_PREFIXES:
            self._seen.popitem(last=False)
        return total, cached


@dataclass
class Stored:
    response: Json
    items: list[Json]
    history: list[Turn]
    size: int

    def page(self, query: dict[str, str]) -> Json:
        order, limit = query.get("order", "desc"), query.get("limit", "20")
        if order not in ("asc", "desc"):
            raise Refusal("order: Use asc or desc.", param="order")
        if not limit.isdecimal() or len(limit) > 3 or not 1 <= int(limit) <= 100:
            raise Refusal("limit: Use 1 to 100.", param="limit")
        items = self.items if order == "asc" else self.items[::-1]
        ids = [item["id"] for item in items]
        if "after" in query and query["after"] not in ids:
            raise Refusal("after: No input item has this id.", param="after")
        start = ids.index(query["after"]) + 1 if "after" in query else 0
        data = items[start : start + int(limit)]
        first, last = (data[0]["id"], data[-1]["id"]) if data else (None, None)
        more = start + len(data) < len(items)
        return {"object": "list", "data": data, "first_id": first, "last_id": last, "has_more": more}


class Store:
    def __init__(self) -> None:
        self._stored: dict[str, Stored] = {}

    def add(self, response: Json, items: list[Json], history: list[Turn], request_size: int) -> None:
        size = request_size + sum(len(turn.text) for turn in history)
        numbered = [item | {"id": new_id("item_")} for item in items]
        self._stored[response["id"]] = Stored(response, numbered, history, size)
        total = sum(stored.size for stored in self._stored.values())
        while len(self._stored) > MAX_STORED or (total > MAX_STORED_BYTES and len(self._stored) > 1):
            total -= self._stored.pop(next(iter(self._stored))).size

    def get(self, id: str, param: str | None = None) -> Stored:
        if id not in self._stored:
            raise Refusal(f"The {param or 'id'} “{id[:100]}” names no stored response.", 404, param)
        return self._stored[id]

    def delete(self, id: str) -> Json:
        del self._stored[self.get(id).response["id"]]
        return {"id": id, "object": "response", "deleted": True}
