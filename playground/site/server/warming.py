"""The slow first uses, made once the server listens and before a person waits for them."""

import gc

from django.conf import settings
from django.template.loader import get_template

from playground.catalog.data import PROVIDERS
from playground.costs.pricing.rates import list_rates, today
from playground.rendering.highlight import highlight
from playground.runs.execution.worker import Worker
from playground.site.assets.modules import read_modules
from playground.wire.snippets import LANGUAGES

# These make the main screen and a session's page. All the other templates would take 8 MiB more.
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
)


def warm_up(worker: Worker) -> None:
    for provider in PROVIDERS.values():
        list_rates(provider, provider.models[0], today())
    worker.client(simulated=False)
    for lexer in "json", *(language.lexer for language in LANGUAGES.values()):
        highlight("0", lexer)
    _compile_first_templates()
    read_modules()
    # What is loaded by now lasts for good. Walking it again would hold up every stream at each full collection.
    gc.freeze()


def _compile_first_templates() -> None:
    folder = settings.ROOT / "templates"
    for pattern in FIRST_TEMPLATES:
        for path in folder.glob(pattern):
            get_template(path.relative_to(folder).as_posix())
