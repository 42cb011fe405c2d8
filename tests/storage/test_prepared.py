from datetime import timedelta
from decimal import Decimal
from zoneinfo import ZoneInfo

import pytest

from playground.accounts.models import ApiToken, User
from playground.accounts.tokens import create_token
from playground.storage.prepared import prepared

pytestmark = pytest.mark.django_db


def tokens_named(user_id, names):
    return ApiToken.objects.filter(user=user_id, name__in=names, user__is_active=True).order_by("pk")


@pytest.fixture
def user():
    user = User.objects.create_user("member")
    for name in "a", "b", "it's", "%s":
        create_token(user, name, ["proxy"], Decimal("1.5"))
    return user


@pytest.mark.parametrize("names", [[], ["a"], ["it's", "%s", "none"]])
def test_it_gives_the_same_tuples_as_the_query_itself(user, names):
    def query(user_id, names):
        return tokens_named(user_id, names).values_list("name", "monthly_budget", "created", "uses")

    assert prepared(query)(user.pk, names) == list(query(user.pk, names))


@pytest.mark.parametrize("microseconds", [-1, 0, 1])
def test_a_time_in_any_zone_is_compared_as_the_query_itself_compares_it(user, microseconds):
    def query(since):
        return ApiToken.objects.filter(created__gte=since).order_by("pk").values_list("name")

    created = ApiToken.objects.get(name="b").created
    since = (created + timedelta(microseconds=microseconds)).astimezone(ZoneInfo("Asia/Shanghai"))
    assert prepared(query)(since) == list(query(since))


def test_it_composes_its_sql_once_and_loads_related_models(user, django_assert_num_queries):
    calls = []

    @prepared
    def query(user_id, names):
        calls.append(names)
        return tokens_named(user_id, names).select_related("user")

    assert query(user.pk + 1, ["a"]) == []
    with django_assert_num_queries(1):
        [token] = query(user.pk, ["b"])
        assert (token.name, token.monthly_budget, token.user.username) == ("b", Decimal("1.5"), "member")
    assert len(calls) == 1
