"""The proxy's own answers, in the error shape of the client's format."""

from http import HTTPStatus

import msgspec
from msgspec import Struct

from playground.accounts.tokens import NotAllowed, NotSignedIn
from playground.catalog.types import Format
from playground.costs.ledger.budgets import OverBudget
from playground.language.phrases import Phrase, UserError
from playground.language.refusals import Refused
from playground.wire.replies.endings import Ending

from .headers import OUR_HEADERS, HeaderList


class NotForwarded(Refused):
    """The address, the provider, the format or the stored response does not exist for this member."""


# Clients retry none of these. Any other refusal is a 400, which they do not retry either.
STATUSES: dict[type[UserError], int] = {NotSignedIn: 401, OverBudget: 402, NotAllowed: 403, NotForwarded: 404}
OPENAI_TYPES = {401: "authentication_error", 402: "insufficient_quota", 403: "permission_error"}
ANTHROPIC_TYPES = OPENAI_TYPES | {402: "billing_error", 404: "not_found_error", 413: "request_too_large"}


class ErrorResponse(Struct, frozen=True):
    status: int
    reason: Phrase
    detail: str = ""

    @classmethod
    def of_refusal(cls, refusal: UserError) -> "ErrorResponse":
        for kind, status in STATUSES.items():
            if isinstance(refusal, kind):
                return cls(status, refusal.phrase)
        return cls(HTTPStatus.BAD_REQUEST, refusal.phrase)

    @classmethod
    def of_ending(cls, ending: Ending) -> "ErrorResponse":
        """Return the answer for a call that ended before its provider answered. Only a stop is a refusal."""
        assert ending.message
        status = HTTPStatus.BAD_GATEWAY
        if ending.status == "stopped":
            status = HTTPStatus.BAD_REQUEST
        elif ending.cause.endswith("timeout"):
            status = HTTPStatus.GATEWAY_TIMEOUT
        return cls(status, ending.message, ending.quote)

    @property
    def is_refusal(self) -> bool:
        return self.status < HTTPStatus.INTERNAL_SERVER_ERROR

    @property
    def headers(self) -> HeaderList:
        headers = [(b"content-type", b"application/json"), *OUR_HEADERS]
        if self.is_refusal:
            headers.append((b"x-should-retry", b"false"))
        return headers

    def body(self, format: Format) -> bytes:
        message = f"{self.reason} {self.detail}".strip()
        usual_type = "invalid_request_error" if self.is_refusal else "api_error"
        if format == "messages":
            error = {"type": ANTHROPIC_TYPES.get(self.status, usual_type), "message": message}
            return msgspec.json.encode({"type": "error", "error": error | {"code": self.reason.code}})
        kind = OPENAI_TYPES.get(self.status, usual_type)
        return msgspec.json.encode(
            {"error": {"message": message, "type": kind, "param": None, "code": self.reason.code}}
        )
