"""Static files need no collectstatic, no sign-in and no database."""

import gzip

import pytest

from tests.shared import ROOT


def test_a_file_is_compressed_and_kept_for_good_only_under_this_version(client, settings):
    response = client.get(f"{settings.STATIC_URL}js/app.js", headers={"Accept-Encoding": "gzip"})
    assert gzip.decompress(response.content) == (ROOT / "static/js/app.js").read_bytes()
    assert "javascript" in response["Content-Type"]
    assert "immutable" in response["Cache-Control"]
    assert client.get("/static/other/js/app.js")["Cache-Control"] == "no-cache"


@pytest.mark.parametrize("name", ["../manage.py", "js", "missing.css", "css/base.css,../manage.py"])
def test_only_listed_files_are_served(client, settings, name):
    assert client.get(settings.STATIC_URL + name).status_code == 404
