"""The proxy as a plain ASGI application. It stands beside Django's handler, so no cookie or middleware reaches it."""

import asyncio
import io
import logging
from collections.abc import Callable, Hashable
from contextlib import AbstractAsyncContextManager, nullcontext, suppress
from http import HTTPStatus
from typing import IO, Any

from django.conf import settings as site
from django.db import connection as database
from msgspec import Struct

from playground.accounts import tokens
from playground.accounts.links import digest_of
from playground.accounts.models import ApiToken
from playground.language.phrases import UserError
from playground.runs.runtime import Runtime
from playground.runs.stored.responses import answer_of
from playground.storage.outages import OUTAGE
from playground.wire.http.call import Timeouts
from playground.wire.http.relay import RelayedCall
from playground.wire.replies.endings import Ending
from playground.wire.replies.reply import Reply

from . import forwarding, refusals, routes, wording
from .client import Client, Receive, Send
from .errors import ErrorResponse, NotForwarded
from .forwarding import Incoming, Outgoing
from .headers import by_name
from .loops import LoopGuard, is_sdk_retry, request_digest
from .stored import UnknownResponse, note_deletion, wait_until_stored

logger = logging.getLogger(__name__)

CLIENT_LEFT = Ending("stopped", "client_left")
# Reading a body takes several times its size, so those over this size, or compressed, are read one at a time.
LARGE_BODY_BYTES = 2 * 2**20
# A body of up to this size is recorded within a few milliseconds.
BRIEF_BODY_BYTES = 2**19
# The end of a response waits no longer than this for its run to be saved, because the database may be away.
SAVE_SECONDS = 1


class Started(Struct, frozen=True):
    run_id: str
    loop_key: Hashable
    earlier_failures: int


class Proxy:
    """The scope must have `body_file`, with the whole body, and `cut_off`, which closes the connection."""

    def __init__(self, runtime: Runtime) -> None:
        self.runtime = runtime
        self.worker = runtime.worker
        self.loops = LoopGuard()
        self.large_body = asyncio.Lock()
        self.has_one_writer = database.vendor == "sqlite"
        # These are the digests of the tokens that worked when they were last used here.
        self.known_tokens: set[str] = set()

    def knows_sender(self, headers: dict[str, str]) -> bool:
        """Return whether a body is worth receiving before the token is checked. It is checked afterwards anyway."""
        return digest_of(tokens.secret_in(headers)) in self.known_tokens

    async def __call__(self, scope: dict[str, Any], receive: Receive, send: Send) -> None:
        headers = by_name(scope["headers"])
        client = Client(routes.client_format(scope["path"], headers), receive, send)
        if scope.get("asks_for_websocket"):
            await client.refuse(ErrorResponse(HTTPStatus.UPGRADE_REQUIRED, wording.NO_WEBSOCKETS()))
            return
        try:
            await self._forward(scope, headers, client)
        except UserError as refusal:
            await client.refuse(ErrorResponse.of_refusal(refusal))
        except OUTAGE as error:
            logger.error("A call through the proxy could not be recorded: %s", error)
            await client.refuse(ErrorResponse(HTTPStatus.SERVICE_UNAVAILABLE, wording.UNAVAILABLE()))

    async def _forward(self, scope: dict[str, Any], headers: dict[str, str], client: Client) -> None:
        secret = tokens.secret_in(headers)
        route = routes.route_of(scope["method"], scope["path"], client.format)
        if route is None:
            await self.worker.query(self._authenticate, secret)
            raise NotForwarded(wording.NO_SUCH_ADDRESS())
        incoming = Incoming(route, scope["query_string"].decode(), headers, secret, scope["body_file"], client)
        try:
            admitted = await self._admit_in_turn(incoming, unrecorded=(UnknownResponse,))
        except UnknownResponse as unknown:
            await wait_until_stored(self.worker, unknown)
            admitted = await self._admit_in_turn(incoming)
        if isinstance(admitted, Started):
            await self._follow_run(admitted, client)
        else:
            await self._pass_on(admitted, client)

        if client.status is None:
            await client.refuse(ErrorResponse.of_ending(client.reply.result().ending))
        elif client.is_whole:
            await client.finish()
        else:
            # A response that ended normally would pass for a whole one.
            scope["cut_off"]()

    def _authenticate(self, secret: str) -> ApiToken:
        try:
            token = tokens.authenticate(secret, ApiToken.Use.PROXY)
        except UserError:
            self.known_tokens.discard(digest_of(secret))
            raise
        self.known_tokens.add(token.digest)
        return token

    async def _admit_in_turn(self, incoming: Incoming, unrecorded: refusals.Kinds = ()) -> Started | Outgoing:
        query = self.worker.query
        if self._may_share_recorders_thread(incoming):
            query = self.worker.query_between_recordings
        async with self._turn_for(incoming):
            return await query(self._admit, incoming, unrecorded)

    def _may_share_recorders_thread(self, incoming: Incoming) -> bool:
        """Threads that write to SQLite poll for its lock, and an unlucky one waits for seconds. One thread is fair."""
        is_brief = _size_of(incoming.body_file) <= BRIEF_BODY_BYTES and "content-encoding" not in incoming.headers
        is_expected_call = incoming.route.kind == "call" and self.knows_sender(incoming.headers)
        return self.has_one_writer and is_brief and is_expected_call

    def _admit(self, incoming: Incoming, unrecorded: refusals.Kinds) -> Started | Outgoing:
        """Do all the database's work for a request in one step, because each change of thread costs time."""
        token = self._authenticate(incoming.secret)
        if incoming.route.kind != "call":
            return forwarding.prepare(token, incoming)
        with refusals.recorded(token, unrecorded):
            outgoing = forwarding.prepare(token, incoming)
            loop_key = token.pk, incoming.route, request_digest(outgoing.body)
            earlier_failures = self.loops.admit(loop_key, has_paused=is_sdk_retry(incoming.headers))
            return Started(forwarding.start_call(self.runtime, token, outgoing).pk, loop_key, earlier_failures)

    async def _follow_run(self, started: Started, client: Client) -> None:
        reply = await _reply_for(client, on_leaving=lambda: self.worker.end(started.run_id, CLIENT_LEFT))
        self.loops.note_ending(started.loop_key, started.earlier_failures, reply.ending)
        # The client's next call should find this one's cost in the ledger, and not its reservation.
        with suppress(TimeoutError):
            async with asyncio.timeout(SAVE_SECONDS):
                await self.worker.ended(started.run_id)

    async def _pass_on(self, outgoing: Outgoing, client: Client) -> None:
        """Forward a request that costs nothing, and so is no run."""
        answer = bytearray()
        connection = outgoing.connection
        timeouts = Timeouts(silence=site.READ_TIMEOUT)
        is_deletion = outgoing.relay.method == "DELETE"

        def keep(block: bytes, milliseconds: int) -> None:
            if is_deletion:
                answer.extend(block)

        call = RelayedCall(outgoing.request, connection.key, keep, timeouts, outgoing.relay)
        task = self.worker.spawn(call.send(self.worker.client(connection.provider.simulated), outgoing.content))
        task.add_done_callback(lambda _: client.end(call.finish(_ending_of(task)), call.is_whole))
        await _reply_for(client, on_leaving=task.cancel)
        stored = outgoing.stored
        if is_deletion and stored and answer_of(client.status, bytes(answer)).confirms_deletion(stored.response_id):
            with suppress(*OUTAGE):
                await self.worker.query(note_deletion, stored)

    def _turn_for(self, incoming: Incoming) -> AbstractAsyncContextManager[None]:
        if _size_of(incoming.body_file) > LARGE_BODY_BYTES or "content-encoding" in incoming.headers:
            return self.large_body
        return nullcontext()


async def _reply_for(client: Client, on_leaving: Callable[[], object]) -> Reply:
    leaving = asyncio.create_task(client.wait_until_gone())
    either: list[asyncio.Future[Any]] = [leaving, client.reply]
    try:
        await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
    finally:
        leaving.cancel()
        if not client.reply.done():
            on_leaving()
    return await client.reply


def _ending_of(task: "asyncio.Task[Ending | None]") -> Ending | None:
    if task.cancelled():
        return CLIENT_LEFT
    if task.exception():
        return Ending("interrupted", "internal")
    return task.result()


def _size_of(file: IO[bytes]) -> int:
    return file.seek(0, io.SEEK_END)
