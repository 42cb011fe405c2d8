"""Sign-in and share addresses are secrets, so the log never holds their tokens."""

import logging
import re

# Also as the `next` of a sign-in address, where the slashes may be escaped.
TOKEN = re.compile(r"(?:/|%2F)(?:enter|s)(?:/|%2F)([\w-]{16,})", re.IGNORECASE)


class WithoutTokens(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        """A token that an address gave away is also taken out of the traceback, where it may stand alone."""
        text = super().format(record)
        for token in set(TOKEN.findall(text)):
            text = text.replace(token, "[token]")
        return text
