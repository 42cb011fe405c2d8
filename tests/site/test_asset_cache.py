"""A static file is answered by Django once, and from memory after that."""

import pytest
from django.http import HttpResponse

from playground.site.server import asset_cache
from playground.site.server.asset_cache import AssetCache

GZIP = (b"accept-encoding", b"gzip")
HOST = (b"host", b"localhost")


@pytest.fixture
def scope(settings):
    return {"method": "GET", "path": f"{settings.STATIC_URL}css/base.css", "headers": [HOST, GZIP]}


def immutable():
    return HttpResponse(b"body", headers={"Cache-Control": "public, max-age=31536000, immutable"})


def test_the_response_of_the_view_is_kept(client, scope):
    cache = AssetCache()
    response = client.get(scope["path"], headers={"Accept-Encoding": "gzip"})
    cache.offer(scope, response)
    assert cache.get(scope) is response


@pytest.mark.parametrize(
    "change", [{"method": "POST"}, {"headers": [HOST]}, {"headers": [(b"host", b"other.test"), GZIP]}]
)
def test_another_kind_of_request_goes_to_django(scope, change):
    cache = AssetCache()
    cache.offer(scope, immutable())
    assert cache.get(scope | change) is None


def test_a_response_that_may_change_or_is_personal_is_not_kept(scope):
    with_cookie = immutable()
    with_cookie.set_cookie("session", "1")
    image_scope = scope | {"path": "/images/1"}
    cache = AssetCache()
    cache.offer(scope, HttpResponse(status=404))
    cache.offer(scope, with_cookie)
    cache.offer(image_scope, immutable())
    assert cache.responses == {}


def test_requests_for_many_combinations_do_not_fill_memory(scope):
    cache = AssetCache()
    for number in range(3 * asset_cache.MOST_RESPONSES):
        cache.offer(scope | {"path": f"{scope['path']},{number}"}, immutable())
    assert len(cache.responses) <= asset_cache.MOST_RESPONSES
