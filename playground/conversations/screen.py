"""Responses that redraw regions of the main screen in place."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import render
from django_htmx.http import push_url

from playground.accounts.access import MemberRequest
from playground.catalog.types import FORMATS

from . import thread
from .bench import Bench
from .examples import examples_for
from .mocks import MAX_ROUNDS

FORM = ("target", "parameters", "notices", "estimate", "wire", "examples")
BRANCH = ("turns", "state", "actions")


def context(bench: Bench, regions: tuple[str, ...]) -> dict[str, Any]:
    found: dict[str, Any] = {"bench": bench, "form": bench.form, "conversation": bench.conversation, "regions": regions}
    found |= {"formats": FORMATS, "mock_rounds": MAX_ROUNDS}
    if "turns" in regions:
        found["turns"] = thread.draw(bench.tree, bench.path)
    if "examples" in regions and not bench.head:
        found["examples"] = examples_for(bench.target)
    if bench.conversation and {"turns", "actions"}.intersection(regions):
        found["total"] = thread.total(bench.conversation)
    return found


def redraw(request: MemberRequest, bench: Bench, regions: tuple[str, ...] = FORM, **more: Any) -> HttpResponse:
    """`outcome` and `failure` in `more` are sentences to show beside Send."""
    if bench.restarted:
        regions = tuple(dict.fromkeys((*FORM, *BRANCH, "outcome", *regions)))
    response = render(request, "conversations/regions.html", context(bench, regions) | more)
    return push_url(response, bench.address) if bench.restarted else response
