"""The slow first uses, made once the server listens and before a person waits for them."""

import gc
import json

from django.conf import settings
from django.template.loader import get_template

from playground.catalog.data import PROVIDERS
from playground.costs.pricing.rates import list_rates, today
from playground.rendering.highlight import highlight
from playground.runs.execution.worker import Worker
from playground.site.assets.modules import read_modules
from playground.wire.requests.request import Request
from playground.wire.snippets import LANGUAGES, snippets

# These make the main screen, a session's page, a share and the Team page. All the others would take 7 MiB more.
FIRST_TEMPLATES = (
    "*.html",
    "*/pages.html",
    "editor/**/*.html",
    "conformance/*key*.html",
    "conformance/evidence.html",
    "conversations/list*.html",
    "conversations/deleted.html",
    "traffic/session*.html",
    "traffic/transcript.html",
    "traffic/diagnosis/*.html",
    "sharing/branch.html",
    "sharing/page.html",
    "sharing/reply.html",
    "sharing/request.html",
    "sharing/turn.html",
    "sharing/comments/*.html",
    "team/index.html",
    "team/item.html",
)


def warm_up(worker: Worker) -> None:
    for provider in PROVIDERS.values():
        list_rates(provider, provider.models[0], today())
    worker.client(simulated=False)
    _highlight_sample_request()
    _compile_first_templates()
    read_modules()
    # What is loaded by now lasts for good. Walking it again would hold up every stream at each full collection.
    gc.freeze()


def _highlight_sample_request() -> None:
    """A lexer is slow at its first use, and at the first time that it reads each character."""
    body = {"model": "sample", "messages": [{"role": "user", "content": "Hello."}], "stream": True}
    request = Request("chat", "https://example.com/v1/chat/completions", body, "Authorization", "API_KEY")
    highlight(json.dumps(body), "json")
    for name, code in snippets(request).items():
        highlight(code, LANGUAGES[name].lexer)


def _compile_first_templates() -> None:
    folder = settings.ROOT / "templates"
    for pattern in FIRST_TEMPLATES:
        for path in folder.glob(pattern):
            get_template(path.relative_to(folder).as_posix())
