"""Responses that a provider stores: whether an id can still be used, and the calls that read or delete one."""

from http import HTTPStatus
from typing import Any
from urllib.parse import quote

import httpx
import msgspec
from msgspec import Struct

from playground.language.phrases import Phrase, Wording
from playground.providers.registry import Connection
from playground.runs.execution.worker import Worker
from playground.runs.models import StoredResponse
from playground.wire.http.bodies import fetch_json
from playground.wire.http.key_removal import without_key
from playground.wire.json_text.pasted import check_depth
from playground.wire.replies.limits import MAX_EVENT_BYTES, MAX_JSON_VALUES, LimitPassed
from playground.wire.requests.request import key_headers

# This much is shown of an answer that is not JSON.
MAX_TEXT_BYTES = 2000

DELETED = Wording("stored_response_deleted", "The stored response %(response_id)s was deleted.")
EXPIRED = Wording(
    "stored_response_expired",
    "The stored response %(response_id)s has expired. Providers keep responses for up to seven days.",
)
OTHER_PROVIDER = Wording(
    "stored_response_other_provider",
    "The stored response %(response_id)s belongs to another provider.",
)
OTHER_ACCOUNT = Wording(
    "stored_response_other_account",
    "The stored response %(response_id)s belongs to another provider account, because the API key has changed.",
)
ANSWER_TOO_LARGE = Wording(
    "stored_response_too_large",
    "The provider’s response is over the playground’s limit of %(megabytes)s MB or %(values)s JSON values.",
)


def why_unusable(stored: StoredResponse, connection: Connection | None) -> Phrase | None:
    """Return why the response cannot be used through this connection, or None if it can."""
    if stored.deleted:
        return DELETED(response_id=stored.response_id)
    if stored.expired:
        return EXPIRED(response_id=stored.response_id)
    if connection is None or stored.provider != connection.provider.id:
        return OTHER_PROVIDER(response_id=stored.response_id)
    if stored.account != connection.account:
        return OTHER_ACCOUNT(response_id=stored.response_id)
    return None


class ProviderAnswer(Struct, frozen=True):
    # The status is None if no answer could be read. The value then says why.
    status: int | None
    value: Any

    @property
    def has_success_status(self) -> bool:
        return self.status is not None and self.status < 300

    @property
    def ok(self) -> bool:
        """Some providers answer 200 with an error, and a gateway may answer it with a web page."""
        if not self.has_success_status or not isinstance(self.value, dict):
            return False
        # A response that failed holds its own error.
        if self.value.get("object") == "response" and "status" in self.value:
            return True
        return not self.value.get("error") and self.value.get("success") is not False

    def confirms_deletion(self, response_id: str) -> bool:
        """Only an answer that says so counts. A gateway may answer any method with the response itself."""
        if self.status == HTTPStatus.NO_CONTENT:
            return True
        return self.ok and self.value.get("deleted") is True and self.value.get("id", response_id) == response_id


def connection_of(stored: StoredResponse, connections: dict[str, Connection]) -> Connection | None:
    """Return the connection to the account that made the response, or None if that is no longer set up."""
    connection = connections.get(stored.provider)
    if connection and connection.account == stored.account and "responses" in connection.provider.paths:
        return connection
    return None


def fetch_response(worker: Worker, stored: StoredResponse, connection: Connection) -> ProviderAnswer:
    return _call_provider(worker, stored, connection, "GET")


def fetch_input_items(
    worker: Worker, stored: StoredResponse, connection: Connection, query: dict[str, Any]
) -> ProviderAnswer:
    """Fetch one page of the response's input. `query` holds the provider's paging parameters."""
    return _call_provider(worker, stored, connection, "GET", "/input_items", query)


def delete_response(worker: Worker, stored: StoredResponse, connection: Connection) -> ProviderAnswer:
    """Ask the provider to delete the response, and record that if it is gone."""
    answer = _call_provider(worker, stored, connection, "DELETE")
    if answer.confirms_deletion(stored.response_id):
        StoredResponse.objects.filter(pk=stored.pk).update(deleted=True)
    return answer


def _call_provider(
    worker: Worker,
    stored: StoredResponse,
    connection: Connection,
    method: str,
    subpath: str = "",
    query: dict[str, Any] | None = None,
) -> ProviderAnswer:
    provider = connection.provider
    url = f"{provider.origin}{provider.paths['responses']}/{quote(stored.response_id, safe='')}{subpath}"
    headers = key_headers("Authorization" if connection.key else None, connection.key)
    client = worker.client(provider.simulated)
    try:
        status, body = worker.call(fetch_json(client, method, url, params=query or {}, headers=headers))
    except httpx.HTTPError as error:
        return ProviderAnswer(None, without_key(str(error).encode(), connection.key, is_error=True).decode())
    except LimitPassed:
        return ProviderAnswer(None, str(ANSWER_TOO_LARGE(megabytes=MAX_EVENT_BYTES >> 20, values=MAX_JSON_VALUES)))
    return answer_of(status, without_key(body, connection.key, is_error=status >= 400))


def answer_of(status: int | None, body: bytes) -> ProviderAnswer:
    try:
        value = msgspec.json.decode(body)
        check_depth(value)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        return ProviderAnswer(status, body[:MAX_TEXT_BYTES].decode(errors="replace"))
    return ProviderAnswer(status, value)
