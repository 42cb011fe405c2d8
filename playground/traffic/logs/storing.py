"""Records one call of a log as a run that has ended, in the session that it belongs to."""

import re
from datetime import date, datetime
from decimal import Decimal

import msgspec
from django.db.models import QuerySet, Sum
from msgspec.structs import replace

from playground.accounts.models import User
from playground.catalog.data import PROVIDERS
from playground.catalog.types import STORED_ID, Format, Provider
from playground.conversations.library.copying import enter_as_copy
from playground.conversations.library.staging import Stage
from playground.costs.ledger.charges import with_trusted_charge
from playground.costs.models import LedgerEntry
from playground.costs.pricing.cost import Rates
from playground.costs.pricing.rates import priced_name, rates_for
from playground.language.phrases import UserError
from playground.providers.registry import load_connections
from playground.runs.archive import raw
from playground.runs.archive.client_requests import ClientRequestStore
from playground.runs.models import Run
from playground.storage import bulk
from playground.storage.fields import new_id
from playground.storage.prepared import prepared
from playground.traffic.models import Call
from playground.traffic.proxy.planning import read_settings
from playground.traffic.sessions.grouping import Origin, add_call, find_session
from playground.transfer.importing import MAX_IMPORTED
from playground.transfer.wording import COSTS_TOO_HIGH
from playground.wire.importing.pasting.detection import is_addressed_to
from playground.wire.importing.pasting.pasted import Pasted
from playground.wire.replies.endings import Ending
from playground.wire.replies.parser import ResponseParser
from playground.wire.replies.reply import Reply, Timing
from playground.wire.requests.client_body import read_body
from playground.wire.requests.request import request_to
from playground.wire.requests.settings import Settings

from . import wording
from .calls import LoggedCall, LoggedResponse

# This is the models' maker. It has every format.
DEFAULT_PROVIDER = next(provider.id for provider in PROVIDERS.values() if provider.own_prices)
PROXY_PATH = re.compile(r"/proxy/([\w-]+)/v1/")
# A log that went through a spreadsheet or a data frame may have a token count as "700" or 700.0.
LOOSE_COUNT = re.compile(rb'(_tokens":\s*+)(?:"(\d++)(?:\.0++)?"|(\d++)\.0++(?![\deE]))')
NO_RESPONSE = Ending("incomplete", "not_logged")


class CallStore:
    def __init__(self, user: User, stage: Stage, provider_id: str) -> None:
        self.user = user
        self.stage = stage
        self.origin = Origin(user, import_id=new_id(), staging=stage.staging)
        self.providers = {id: connection.provider for id, connection in load_connections().items()}
        self.default_provider = self.providers.get(provider_id) or self.providers[DEFAULT_PROVIDER]
        self.rates: dict[tuple[str, str, date], Rates | None] = {}
        earlier = LedgerEntry.objects.filter(user=user, kind=LedgerEntry.Kind.IMPORTED).aggregate(sum=Sum("amount"))
        self.imported_cost = earlier["sum"] or Decimal()

    def add(self, id: str, logged: LoggedCall, time: datetime) -> Call | None:
        """Return None if the call is in Traffic already. One that was deleted comes back with its old ledger entry."""
        entry = next(iter(_own_entries(self.user.pk, id)), None)
        if entry:
            earlier = Run.objects.filter(pk=id)
            is_unpublished = entry.kind not in LedgerEntry.Kind.values
            if is_unpublished or earlier.filter(archive__staging__isnull=False).exists():
                raise UserError(wording.UNDER_WAY())
            if earlier.filter(archive__deleted=None).exists():
                return None
            earlier.delete()

        provider = self._provider_of(logged)
        body = read_body(logged.format, msgspec.json.encode(logged.body))
        target, settings = read_settings(provider, logged.format, body)
        reply, blocks = _reply_of(logged)
        reply = with_trusted_charge(reply, provider.id)
        if entry is None:
            entry = self._new_entry(id, time, provider, settings, reply)
            entry.effort = target.effort_level(settings.values)
            self._enter(entry)

        request = request_to(provider, logged.format, provider.paths[logged.format], logged.body)
        if logged.url and not logged.url.startswith("/"):
            request = replace(request, url=logged.url, fallback_url=None)
        placement = find_session(self.origin, logged.format, logged.headers, logged.body, entry.created)
        store = ClientRequestStore(placement.session.archive)
        fields = store.client_fields(settings, request, body, headers={})
        store.save()
        run = Run(
            entry=entry,
            archive=store.archive,
            continues_stored=STORED_ID in logged.body,
            head=logged.response.head if logged.response else None,
            reply=reply,
            **fields,
        )
        bulk.insert([run])
        bulk.insert(list(raw.checkpoints(id, 0, blocks)))
        return add_call(placement, run)

    def _provider_of(self, logged: LoggedCall) -> Provider:
        """Return the provider that the address names, or else the chosen one, or else one that has every format."""
        through_proxy = PROXY_PATH.search(logged.url or "")
        candidates = [each for each in self.providers.values() if is_addressed_to(Pasted(logged.url, {}), each)]
        if through_proxy and through_proxy[1] in self.providers:
            candidates.insert(0, self.providers[through_proxy[1]])
        candidates += [self.default_provider, PROVIDERS[DEFAULT_PROVIDER]]
        return next(each for each in candidates if logged.format in each.paths)

    def _new_entry(self, id: str, time: datetime, provider: Provider, settings: Settings, reply: Reply) -> LedgerEntry:
        # Routers and LiteLLM put a vendor before the name, as in z-ai/glm-5.3.
        model = settings.model.rpartition("/")[2].lower()
        if settings.model in provider.models or model not in provider.models:
            model = settings.model
        model = priced_name(provider, model, settings.group)
        entry = LedgerEntry(
            id=id,
            user=self.user,
            created=time,
            provider=provider.id,
            provider_name=provider.name,
            model=model,
            format=settings.format,
            status=reply.ending.status,
            rates=self._rates(provider, model, time.date()),
            searches=reply.searches or 0,
            free=reply.ending.is_free(provider.refusals_are_free),
        )
        if reply.usage:
            entry.set_usage(reply.usage)
            entry.rates = entry.rates and entry.rates.at(reply.usage.input, reply.usage.output)
        entry.amount = entry.cost.amount
        return entry

    def _enter(self, entry: LedgerEntry) -> None:
        self.imported_cost += entry.amount or 0
        if self.imported_cost > MAX_IMPORTED:
            raise UserError(COSTS_TOO_HIGH(dollars=int(MAX_IMPORTED)))
        enter_as_copy(entry)
        self.stage.hide(entry)
        bulk.insert([entry])

    def _rates(self, provider: Provider, model: str, day: date) -> Rates | None:
        key = (provider.id, model, day)
        if key not in self.rates:
            self.rates[key] = rates_for(provider, model, day)
        return self.rates[key]


@prepared
def _own_entries(user_id: int, id: str) -> QuerySet[LedgerEntry]:
    return LedgerEntry.objects.filter(pk=id, user=user_id)


def _reply_of(logged: LoggedCall) -> tuple[Reply, list[raw.Block]]:
    """A log does not say when each event came, so the reply has only its whole time."""
    response = logged.response
    if response is None:
        return Reply([], NO_RESPONSE, Timing()), []
    data = response.text.encode()
    reply, event_count = _parse(logged.format, response, data)
    if reply.usage is None and LOOSE_COUNT.search(data):
        reply, event_count = _parse(logged.format, response, LOOSE_COUNT.sub(rb"\1\2\3", data))
    return reply, [(response.milliseconds, event_count, data)]


def _parse(format: Format, response: LoggedResponse, data: bytes) -> tuple[Reply, int]:
    """Return the reply, and the number of events that it came in."""
    parser = ResponseParser(format)
    parser.head = response.head
    parser.feed(data, response.milliseconds)
    reply = replace(parser.finish(response.milliseconds), timing=Timing(response.milliseconds))
    return reply, parser.event_count
