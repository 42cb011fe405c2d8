"""The operations that add, change and remove a custom endpoint."""

import secrets
from collections.abc import Collection
from dataclasses import dataclass, field

from django.db import transaction
from django.utils.text import slugify
from msgspec import Struct

from playground.catalog.data import CUSTOM_ID, PROVIDERS
from playground.language.phrases import UserError, Wording
from playground.language.refusals import NotFound
from playground.slots import Slots

from . import addresses, keys
from .model_lists import fetch_models, is_model_name
from .models import MAX_MODEL_NAME_CHARACTERS, Endpoint, OwnModel, SavedKey

MAX_MODELS = 2000
# The id of an endpoint whose name has no Latin letter or digit starts with this.
NAMELESS = "endpoint"

BAD_MODEL_NAMES = Wording(
    "bad_model_names", "Enter up to %(limit)s model IDs, each of up to %(characters)s characters."
)


@dataclass(frozen=True)
class EndpointDetails:
    name: str
    # This is an address that `addresses.custom_base_url` has returned.
    base_url: str
    formats: list[str]
    # With no names, the server is asked for its list.
    model_names: list[str]
    # With no key, the saved one is kept, unless the origin has changed.
    key: str = field(default="", repr=False)
    # This is the id of one of the catalog's services.
    service: str = ""


class SavedEndpoint(Struct, frozen=True):
    endpoint: Endpoint
    key_was_cleared: bool = False


def add_endpoint(slots: Slots, details: EndpointDetails) -> SavedEndpoint:
    """Raise `UserError` if the endpoint has no usable list of models."""
    endpoint = Endpoint(name=details.name, base_url=details.base_url, formats=details.formats, service=details.service)
    _set_models(endpoint, details.model_names, details.key)
    endpoint.id = _unused_id(slots, details.name)
    with transaction.atomic():
        endpoint.save(force_insert=True)
        if details.key:
            keys.save(endpoint.pk, endpoint.base_url, details.key)
    return SavedEndpoint(endpoint)


def change_endpoint(endpoint_id: str, details: EndpointDetails, changed: Collection[str]) -> SavedEndpoint:
    """Save only the details that `changed` names, so that an older page undoes nothing.

    Raise `NotFound`, or `UserError` if the endpoint has no usable list of models.
    """
    endpoint = _existing(endpoint_id)
    columns = [name for name in ("name", "base_url", "formats", "service") if name in changed]
    for name in columns:
        setattr(endpoint, name, getattr(details, name))
    key = details.key or keys.key_for(SavedKey.objects.filter(pk=endpoint_id).first(), endpoint.base_url)
    if "model_names" in changed:
        _set_models(endpoint, details.model_names, key)
        columns += ["model_names", "listed_traits"]

    key_was_cleared = False
    with transaction.atomic():
        # Asking for the models takes a while, in which the endpoint may have been removed.
        _existing(endpoint_id)
        endpoint.save(update_fields=columns)
        if details.key:
            keys.save(endpoint_id, endpoint.base_url, details.key)
        elif "base_url" in changed:
            key_was_cleared = keys.remove_if_for_another_origin(endpoint_id, endpoint.base_url)
    return SavedEndpoint(endpoint, key_was_cleared)


@transaction.atomic
def remove_endpoint(slots: Slots, endpoint: Endpoint) -> None:
    """Remove a custom endpoint and its key. Its conversations stay, and its id is never given out again."""
    for subscriber in slots.on_endpoint_removed:
        subscriber(endpoint.pk, endpoint.name)
    keys.remove(endpoint.pk)
    OwnModel.objects.filter(provider=endpoint.pk).delete()
    endpoint.delete()


def _existing(endpoint_id: str) -> Endpoint:
    endpoint = Endpoint.objects.filter(pk=endpoint_id).first()
    if endpoint is None:
        raise NotFound
    return endpoint


def _set_models(endpoint: Endpoint, names: list[str], key: str) -> None:
    """Take the typed names, or else the server's. A typed name keeps the traits that an earlier list gave it."""
    listed = endpoint.listed_traits
    if not names:
        service = addresses.service_at(endpoint.base_url, endpoint.service)
        listed = fetch_models(endpoint.base_url, key, endpoint.formats, service)
    endpoint.model_names = _checked_names(names or list(listed))
    endpoint.listed_traits = {name: listed[name] for name in endpoint.model_names if name in listed}


def _checked_names(names: list[str]) -> list[str]:
    distinct = list(dict.fromkeys(names))
    if len(distinct) > MAX_MODELS or not all(map(is_model_name, distinct)):
        raise UserError(BAD_MODEL_NAMES(limit=MAX_MODELS, characters=MAX_MODEL_NAME_CHARACTERS))
    return distinct


def id_for_name(name: str) -> str:
    """Return the id that the first endpoint of this name gets."""
    return slugify(name)[:60] or NAMELESS


def _unused_id(slots: Slots, name: str) -> str:
    """Return an id that nothing has named, so that no old work goes to a new server.

    A suffix is random, because version 0.1.0 counted upwards and kept no list of the ids that it freed.
    """
    taken = {*PROVIDERS, CUSTOM_ID, NAMELESS, *Endpoint.objects.values_list("pk", flat=True)}
    for named_ids in slots.named_providers:
        taken.update(named_ids())
    stem = id_for_name(name)
    candidate = stem
    while candidate in taken:
        candidate = f"{stem}-{secrets.token_hex(3)}"
    return candidate
