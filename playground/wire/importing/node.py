"""Reading pasted JSON of any shape. What has the wrong type, or is never taken, is listed."""

from collections.abc import Iterator
from typing import Any, TypeVar

from ..formats.base import json_text, present
from ..transcript import Image, Json, Message, Part, Role, Text
from .findings import Report

T = TypeVar("T")
P = TypeVar("P", bound=Part)
KINDS: dict[type, str] = {str: "text", dict: "an object", list: "a list", bool: "true or false"}
ROLES: dict[str, Role] = {"user": "user", "assistant": "assistant", "system": "system", "developer": "developer"}
NULL = "It is null. A field with no value must be left out."


class Node:
    """One JSON object. `left` holds the fields not yet taken."""

    def __init__(self, value: Json, where: str, report: Report) -> None:
        self.left, self.where, self.report = dict(value), where, report

    def path(self, key: str) -> str:
        return f"{self.where}.{key}" if self.where else key

    def take(self, key: str, kind: type[T]) -> T | None:
        value = self.left.pop(key, None)
        if value is None or isinstance(value, kind):
            return value
        self.report.change(self.path(key), f"It must be {KINDS[kind]}.")
        return None

    def need(self, key: str) -> str:
        if isinstance(value := self.left.pop(key, None), str):
            return value
        text = json_text(value)
        self.report.change(self.path(key), "It is required, as text.", "Write it as text" if text else "Send it empty")
        return text

    def opaque(self, **kinds: type) -> Json:
        return present(**{key: self.take(key, kind) for key, kind in kinds.items()})

    def child(self, key: str) -> "Node":
        return Node(self.take(key, dict) or {}, self.path(key), self.report)

    def children(self, key: str) -> Iterator["Node"]:
        """The objects of a list, each closed after its turn. One object alone is read as a list of one."""
        alone = isinstance(self.left.get(key), dict)
        for index, value in enumerate([self.left.pop(key)] if alone else self.take(key, list) or []):
            where = self.path(key) if alone else f"{self.path(key)}[{index}]"
            if isinstance(value, dict):
                yield (node := Node(value, where, self.report))
                node.close()
            else:
                self.report.change(where, "It must be an object.", "Drop it")

    def blocks(self, key: str) -> Iterator["Node"]:
        """Content, whether it is a string or blocks."""
        if isinstance(self.left.get(key), str):
            return iter([Node({"type": "text", "text": self.left.pop(key)}, self.path(key), self.report)])
        return self.children(key)

    def close(self) -> None:
        for key, value in self.left.items():
            if value not in (None, []):
                self.report.change(self.path(key), "This field is not sent from here.")
        self.left = {}

    def drop(self, problem: str) -> None:
        self.report.change(self.where, problem, "Drop it")
        self.left = {}

    def part(self, part: P) -> P:
        self.report.mark(part, self.where)
        return part

    def message(self, role: Role, parts: list[Part]) -> Message:
        self.report.mark(message := Message(role, parts), self.where)
        return message

    def role(self) -> Role:
        given = self.left.pop("role", None)
        role = ROLES.get(str(given).strip(" .").lower(), "user")
        if role != given:
            self.report.change(self.path("role"), f"It is not a role. The nearest is {role}.", f"Make it {role}")
        return role


def plain_part(block: Node, **opaque: type) -> list[Part]:
    """A text or image block in any format's spelling, or nothing."""
    kind = block.take("type", str)
    if kind in ("text", "input_text", "output_text", None) and "text" in block.left:
        return [block.part(Text(block.need("text"), block.opaque(**opaque)))]
    if kind in ("image_url", "input_image", "image"):
        return [block.part(Image(_image_url(block)))]
    block.drop("This kind of content cannot be sent from here.")
    return []


def content(node: Node, key: str) -> list[Part]:
    """Text and images. Without images, these formats get the text as one string."""
    parts = [part for block in node.blocks(key) for part in plain_part(block)]
    if len(parts) < 2 or any(isinstance(part, Image) for part in parts):
        return parts
    return [node.part(Text(joined(node, key, parts)))]


def text_of(node: Node, key: str) -> str:
    return joined(node, key, content(node, key))


def joined(node: Node, key: str, parts: list[Part]) -> str:
    texts = [part.text for part in parts if isinstance(part, Text)]
    if len(texts) < len(parts):
        node.report.change(node.path(key), "Only text can go here.", "Drop the image")
    if len(texts) > 1:
        node.report.change(node.path(key), "Several text blocks are sent as one text.", "Join them with blank lines")
    return "\n\n".join(texts)


def extend(messages: list[Message], node: Node, role: Role, parts: list[Part]) -> None:
    """Adds to the last message where it has this role."""
    if messages and messages[-1].role == role:
        messages[-1].parts.extend(parts)
    else:
        messages.append(node.message(role, parts))


def _image_url(block: Node) -> str:
    source: Any = block.left.pop("source", None)
    if isinstance(source, dict):
        return str(source.get("url") or f"data:{source.get('media_type')};base64,{source.get('data')}")
    if isinstance(block.left.get("image_url"), str):
        return block.need("image_url")
    image = block.child("image_url")
    url = image.take("url", str)
    image.close()
    return url or ""
