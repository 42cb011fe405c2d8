"""Real server processes. Every built-in provider is `provider`, on loopback."""

import pytest

from tests.faults.visitor import Counting, Visitor
from tests.server import Server
from tests.upstream import scripted


@pytest.fixture(scope="module")
def scripted_provider():
    with scripted() as upstream:
        yield upstream


@pytest.fixture
def provider(scripted_provider):
    scripted_provider.reset()
    return scripted_provider


@pytest.fixture
def counting(provider):
    """Queues a `Counting` answer and returns it."""
    answers = []

    def queue():
        answers.append(Counting())
        provider.will(answers[-1])
        return answers[-1]

    yield queue
    for answer in answers:
        answer.end()


@pytest.fixture(scope="module")
def server(request, scripted_provider, tmp_path_factory):
    """One a module, with the module's `SERVER` options."""
    options = scripted_provider.environment | getattr(request.module, "SERVER", {})
    with Server(tmp_path_factory.mktemp("data"), **options) as server:
        yield server


@pytest.fixture
def visitor(server):
    return Visitor(server)
