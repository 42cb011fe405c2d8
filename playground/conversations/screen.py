"""Responses that redraw regions of the main screen in place."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import render
from django.utils.functional import SimpleLazyObject
from django_htmx.http import push_url

from playground.accounts.access import MemberRequest
from playground.catalog.types import FORMATS

from . import thread
from .bench import Bench
from .examples import examples_for
from .mocks import MAX_ROUNDS

DRAFT = ("notices", "estimate", "wire")
FORM = ("target", "parameters", "examples", *DRAFT)
BRANCH = ("turns", "state", "actions", "total")


def context(bench: Bench, regions: tuple[str, ...]) -> dict[str, Any]:
    found: dict[str, Any] = {"bench": bench, "form": bench.form, "conversation": bench.conversation, "regions": regions}
    found |= {"formats": FORMATS, "mock_rounds": MAX_ROUNDS}
    if "turns" in regions:
        found["turns"] = thread.draw(bench.tree, bench.path)
    if "examples" in regions and not bench.head:
        found["examples"] = examples_for(bench.target)
    if (saved := bench.conversation) and any(turn.reply for turn in bench.tree.turns.values()):
        found["total"] = SimpleLazyObject(lambda: thread.total(saved))
    return found


def redraw(request: MemberRequest, bench: Bench, regions: tuple[str, ...] = FORM, **more: Any) -> HttpResponse:
    """`outcome` and `failure` in `more` are sentences to show beside Send."""
    if bench.restarted:
        regions = tuple(dict.fromkeys((*FORM, *BRANCH, "outcome", *regions)))
    response = render(request, "conversations/regions.html", context(bench, regions) | more)
    return push_url(response, bench.address) if bench.restarted else response
