"""Tests a key with one tiny request. A pasted key is saved only once the provider has answered with it."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, field

from django.db import transaction
from msgspec import Struct
from msgspec.structs import replace

from playground.accounts.models import User
from playground.catalog.target import resolve
from playground.language.phrases import Phrase
from playground.language.refusals import Refused
from playground.providers import keys
from playground.providers.registry import Connection
from playground.runs.execution.pipeline import start_runs, stop_run
from playground.runs.execution.plans import Destination, Plan, make_plan
from playground.runs.models import Archive, Run
from playground.runs.runtime import Runtime
from playground.wire.replies.endings import Ending
from playground.wire.requests.settings import Settings

from . import wording
from .suite.planning import as_test
from .suite.probes import is_answer
from .suite.prompts import PROMPTS, from_user

# Some servers take no lower limit than this.
OUTPUT_TOKENS = 16
WAIT_SECONDS = 45


@dataclass(frozen=True)
class TrialConnection(Connection):
    """A connection with a key that is not saved."""

    pasted_key: str = field(repr=False)

    @property
    def key(self) -> str:
        return self.pasted_key


class KeyTest(Struct, frozen=True):
    works: bool
    message: Phrase
    # It is empty if nothing was sent.
    run_id: str = ""
    # This is the ending of a request that got no answer. It holds the provider's own words.
    ending: Ending | None = None


def plan_key_test(connection: Connection, format: str = "", model: str = "") -> Plan:
    """Return the test's request. The defaults are the provider's first format and model. Raise `NotOffered`."""
    provider = connection.provider
    target = resolve(provider, format or next(iter(provider.paths)), model or provider.models[0])
    limit = target.with_role("max_output")
    assert limit
    settings = Settings(provider.id, target.format, target.model.id, values={limit.path: OUTPUT_TOKENS})
    return as_test(make_plan(Destination(connection, target), settings, [from_user(PROMPTS.key)]))


def try_key(runtime: Runtime, user: User, connection: Connection, key: str, format: str, model: str) -> KeyTest:
    """Test a pasted key, or with none the key that is in use. Raise `UserError` if nothing was sent."""
    provider = connection.provider
    plan = plan_key_test(_with_key(connection, key), format, model)
    with transaction.atomic():
        [run] = start_runs(runtime, Archive.objects.create(owner=user), [plan])
    runtime.worker.call(_wait_for(runtime, run.pk))
    reply = Run.objects.get(pk=run.pk).reply

    if reply and is_answer(reply):
        if not key:
            return KeyTest(True, wording.KEY_WORKS(provider=provider.name), run.pk)
        keys.save(provider.id, provider.origin, key)
        return KeyTest(True, wording.KEY_SAVED(provider=provider.name), run.pk)

    if reply is None:
        stop_run(runtime, run.pk)
    ending = reply.ending if reply else None
    failure = (ending and ending.message) or wording.KEY_TEST_TIMED_OUT(seconds=WAIT_SECONDS)
    if key and connection.key:
        failure = wording.KEY_NOT_SAVED_OLD_KEPT(failure=failure)
    elif key:
        failure = wording.KEY_NOT_SAVED(failure=failure)
    return KeyTest(False, failure, run.pk, ending)


def _with_key(connection: Connection, key: str) -> Connection:
    if not key and not connection.key:
        raise Refused(wording.PASTE_A_KEY())
    if not key:
        return connection
    if connection.key_from_environment:
        raise Refused(wording.KEY_IS_FROM_ENVIRONMENT(variable=connection.provider.key_variable))
    # A custom endpoint that had no key so far would be sent none.
    return TrialConnection(replace(connection.provider, needs_key=True), None, key)


async def _wait_for(runtime: Runtime, run_id: str) -> None:
    with suppress(TimeoutError):
        await asyncio.wait_for(runtime.worker.ended(run_id), WAIT_SECONDS)
