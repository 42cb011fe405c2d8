"""What the issuer says about a person, in the ID token and at its userinfo endpoint."""

import re
from typing import Any

from msgspec import Struct

ADDRESS = re.compile(r"[^@\s]{1,64}@[^@\s]{1,189}")


class Person(Struct, frozen=True):
    subject: str
    # This is empty if the issuer gave no usable email address.
    address: str
    is_verified: bool

    def is_in(self, domains: list[str]) -> bool:
        domain = self.address.rpartition("@")[2]
        # Some other letters, such as the Kelvin sign, have an ASCII letter as their lower case.
        return domain.isascii() and domain.lower() in domains


def read_person(id_token: dict[str, Any], userinfo: dict[str, Any]) -> Person:
    """`email_verified` counts only for the address that stands beside it, and only if the other source agrees."""
    address = _address_in(userinfo) or _address_in(id_token)
    verdicts = []
    for claims in (id_token, userinfo):
        if "email_verified" in claims and _address_in(claims).lower() == address.lower():
            # Amazon Cognito and others send it as text.
            verdicts.append(str(claims["email_verified"]).lower())
    return Person(id_token["sub"], address, is_verified=set(verdicts) == {"true"})


def _address_in(claims: dict[str, Any]) -> str:
    address = claims.get("email")
    if isinstance(address, str) and ADDRESS.fullmatch(address) and address.isprintable():
        return address
    return ""
