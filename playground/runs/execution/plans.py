"""A plan is a request that is ready to send, with what it was made from and what it may cost."""

from dataclasses import dataclass, field

from msgspec import Struct
from msgspec.structs import replace

from playground.accounts.models import ApiToken
from playground.catalog.target import Target, resolve
from playground.catalog.types import STORED_ID
from playground.costs.pricing.quote import PriceLookups, Quote, ReportedInput, quote
from playground.language.refusals import Refused
from playground.providers.registry import Connection
from playground.runs import wording
from playground.wire.http.call import Content
from playground.wire.http.relay import Relay
from playground.wire.requests.client_body import ClientBody
from playground.wire.requests.request import Request, build
from playground.wire.requests.settings import Settings
from playground.wire.transcript import Message


@dataclass(frozen=True)
class Passthrough:
    """A client's bytes, which go out unchanged, and the way back to the client."""

    content: Content = field(repr=False)
    body: ClientBody = field(repr=False)
    relay: Relay
    token: ApiToken


@dataclass(frozen=True)
class Plan:
    connection: Connection
    settings: Settings
    request: Request
    quote: Quote
    passthrough: Passthrough | None = None

    @property
    def may_be_stored(self) -> bool:
        """Return whether the provider may keep the response. Some do unless a client tells them not to."""
        if self.passthrough and self.request.format == "responses":
            return self.request.body.get("store") is not False
        return self.settings.stores_response


@dataclass(frozen=True)
class Destination:
    """Where some settings are sent: the provider's connection, and the target that decides which fields are valid."""

    connection: Connection
    target: Target


class Continuation(Struct, frozen=True):
    """The stored response that a request starts from, and how many of the first messages it already holds."""

    response_id: str | None = None
    message_count: int = 0


FROM_THE_START = Continuation()


def destination_of(connections: dict[str, Connection], settings: Settings, provider_name: str = "") -> Destination:
    """Nothing stands in for what is missing. Raise `Refused` for a provider, and `NotOffered` for a format or model."""
    connection = connections.get(settings.provider)
    if connection is None:
        raise Refused(wording.PROVIDER_GONE(provider=provider_name or settings.provider))
    return Destination(connection, resolve(connection.provider, settings.format, settings.model))


def make_plan(
    destination: Destination,
    settings: Settings,
    messages: list[Message],
    continuation: Continuation = FROM_THE_START,
    reported_input: ReportedInput | None = None,
    lookups: PriceLookups | None = None,
) -> Plan:
    """The settings must be valid for the destination. Raise `Unsendable` if the messages are not."""
    values = {path: value for path, value in settings.values.items() if path != STORED_ID}
    if continuation.response_id:
        values[STORED_ID] = continuation.response_id
    request = build(destination.target, replace(settings, values=values), messages[continuation.message_count :])
    return Plan(
        destination.connection,
        settings,
        request,
        quote(destination.target, settings, messages, reported_input, lookups),
    )
