"""Request bodies, as Daphne receives them. One past its limit is refused from its headers, and none is held twice."""

from contextlib import suppress
from io import BytesIO
from tempfile import SpooledTemporaryFile
from typing import IO, Any

from daphne.http_protocol import WebRequest
from django.conf import settings
from django.http import HttpResponse

from . import outages

MAX_UPLOAD_BYTES = 512 * 2**20
IN_MEMORY_BYTES = 4 * 2**20
# A browser reads no answer until it has sent everything, so a refused body is read and dropped for this long.
DRAIN_SECONDS = 30


class BoundedRequest(WebRequest):  # type: ignore[misc]
    refused = False
    received = 0
    content: IO[bytes]
    # The body, once it is whole. Whoever takes it closes it.
    body_file: IO[bytes]

    def gotLength(self, length: int | None) -> None:
        self.content = SpooledTemporaryFile(IN_MEMORY_BYTES)  # noqa: SIM115
        # Twisted would parse each form on the event loop, for nobody.
        self._parsePOSTFormSubmission = False
        self.uploads = (self.getHeader("content-type") or "").lower().startswith("multipart/form-data")
        self.limit = MAX_UPLOAD_BYTES if self.uploads else settings.DATA_UPLOAD_MAX_MEMORY_SIZE
        if length and length > self.limit:
            self._refuse_size()

    def handleContentChunk(self, data: bytes) -> None:
        self.received += len(data)
        if self.refused:
            return
        if self.received > self.limit:
            self._refuse_size()
            return
        try:
            self.content.write(data)
            self.content.flush()
        except OSError:
            self._refuse(outages.unavailable(outages.FULL))

    def requestReceived(self, *request_line: bytes) -> None:
        if self.refused:
            self.channel.loseConnection()
        else:
            super().requestReceived(*request_line)

    def process(self) -> Any:
        # Daphne would copy it all into memory in one step, and Django then into another file.
        self.body_file, self.content = self.content, BytesIO()
        return super().process()

    def _refuse_size(self) -> None:
        self._refuse(outages.too_large("upload" if self.uploads else "request", self.limit))

    def _refuse(self, response: HttpResponse) -> None:
        self.refused = True
        with suppress(OSError):
            self.content.close()
        self.content = BytesIO()
        self.requestHeaders.removeHeader("expect")
        response["Content-Length"], response["Connection"] = len(response.content), "close"
        self.transport.write(f"HTTP/1.1 {response.status_code} {response.reason_phrase}\r\n".encode() + bytes(response))
        self.channel.callLater(DRAIN_SECONDS, self.transport.abortConnection)
