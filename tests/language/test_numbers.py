"""Numbers are shown in the reader's way, while inputs and requests keep their exact values."""

from decimal import Decimal

import msgspec
import pytest
from django.template import Context, Template
from django.utils import translation

from playground.catalog.typed import read_integer
from playground.costs import formatting
from playground.costs.fields import read_dollars
from playground.language.numbers import local_number
from playground.language.phrases import Phrase, UserError
from playground.language.translation import in_one_language


def shown(language, source, value):
    with translation.override(language):
        return Template(source).render(Context({"value": value})).replace("\N{NO-BREAK SPACE}", " ")


@pytest.mark.parametrize(
    ("name", "value", "english", "spanish"),
    [
        ("count", 131072, "131,072", "131 072"),
        ("money", Decimal("0.009281"), "$0.00928", "0,00928 US$"),
        ("money", Decimal("-1234.5"), "-$1,234.50", "-1 234,50 US$"),
        ("percentage", 0.9995, "99.95%", "99,95%"),
        ("duration", 6100, "6.1 s", "6,1 s"),
        ("file_size", 1536, "1.5 KB", "1,5 KB"),
    ],
)
def test_a_figure_has_the_marks_of_its_reader(name, value, english, spanish):
    source = f"{{{{ value|{name} }}}}"
    assert shown("en", source, value) == english
    assert shown("es", source, value) == spanish


@pytest.mark.parametrize("language", ["es", "zh-hans"])
@pytest.mark.parametrize("source", ["{{ value }}", "{{ value|plain }}", "{{ value|typed_money }}"])
def test_a_value_for_a_program_is_the_same_in_every_language(language, source):
    assert shown(language, source, Decimal("1234.75")) == "1234.75"


def test_an_amount_in_a_stored_phrase_follows_each_reader():
    with translation.override("es"):
        stored = msgspec.json.encode(formatting.dollars(Decimal("1234.5")))
    assert str(msgspec.json.decode(stored, type=Phrase)) == "$1,234.50"


def test_what_a_spanish_page_shows_can_be_typed_back():
    with translation.override("es"):
        assert read_integer(formatting.count(131072)) == 131072
        assert read_dollars(formatting.exact_money(Decimal("1234.5")), 10**6, large=True) == Decimal("1234.5")


def test_a_comma_in_a_budget_marks_thousands_only_where_it_is_not_the_decimal_mark():
    assert read_dollars("1,500", 10**6, large=True) == 1500
    with translation.override("es"), pytest.raises(UserError) as refusal:
        read_dollars("1,500", 10**6, large=True)
    assert refusal.value.phrase.code == "amount_ambiguous"


def test_a_price_with_three_decimals_can_be_typed_as_a_spanish_page_shows_it():
    with translation.override("es"):
        assert read_dollars(formatting.exact_money(Decimal("4.125")), 1000) == Decimal("4.125")


def test_a_remembered_language_ends_with_its_block():
    with translation.override("es"), in_one_language():
        assert local_number(0.5) == "0,5"
    assert local_number(0.5) == "0.5"
