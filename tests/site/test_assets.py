"""Static files need no collectstatic, no sign-in and no database."""

import gzip
import re

import pytest
from django.template import Context, Template

from playground.site.assets.files import static_files
from playground.site.assets.icons import ICONS
from playground.site.assets.modules import FOLDER, read_module
from tests.shared import ROOT


def test_a_file_is_compressed_and_kept_for_good_only_under_this_version(client, settings):
    response = client.get(f"{settings.STATIC_URL}css/base.css", headers={"Accept-Encoding": "gzip"})
    assert gzip.decompress(response.content) == (ROOT / "static/css/base.css").read_bytes()
    assert "text/css" in response["Content-Type"]
    assert "immutable" in response["Cache-Control"]
    assert client.get("/static/other/js/app.js")["Cache-Control"] == "no-cache"


@pytest.mark.parametrize("name", ["../manage.py", "js", "missing.css", "css/base.css,../manage.py"])
def test_only_listed_files_are_served(client, settings, name):
    assert client.get(settings.STATIC_URL + name).status_code == 404


def test_a_page_gets_each_module_once_and_after_its_imports(client):
    page = _render('{% scripts "notify" %}{% scripts "shell/copy" %}{% scripts "language" %}{% assets %}')
    [url] = re.findall(r'src="([^"]+)"', page)
    response = client.get(url)
    assert "javascript" in response["Content-Type"]
    names = _modules_in(response)
    assert names[:2] == ["js/language.js", "js/notify.js"]
    assert names[-1] == "js/shell/copy.js"
    assert len(names) == len(set(names))


def test_htmx_comes_unchanged_before_the_modules_in_the_same_script(client):
    [url] = re.findall(r'src="([^"]+)"', _render('{% scripts "htmx" "language" %}{% assets %}'))
    htmx = static_files()["django_htmx/htmx-2.min.js"].read_text()
    hint, script = client.get(url).text.split("\n", 1)
    assert hint == "//# allFunctionsCalledOnLoad"
    assert script == htmx + read_module("js/language.js").as_script()


def test_style_sheets_are_loaded_once_and_in_the_order_named(settings):
    page = _render('{% styles "page" %}{% styles "base" %}{% assets %}{% assets %}')
    assert page == f'<link rel="stylesheet" href="{settings.STATIC_URL}css/page.css,css/base.css">'


def test_every_icon_that_a_template_names_exists():
    for template in (ROOT / "templates").rglob("*.html"):
        names = re.findall(r'(?:{% icon |symbol=)"([\w-]+)"', template.read_text())
        assert set(names) <= ICONS.keys(), template


def test_every_module_can_be_sent_as_a_script():
    for module in (read_module(name) for name in static_files() if name.startswith(FOLDER)):
        assert not re.search(r"^(import|export)\b", module.code, re.MULTILINE), module.name
        for other, names in module.imports.items():
            assert set(names) <= set(read_module(other).exports), module.name


def test_comments_are_not_sent():
    assert (ROOT / "static/js/language.js").read_text().startswith("// ")
    assert "// " not in read_module("js/language.js").code


def test_templates_load_modules_only_with_the_scripts_tag():
    for template in (ROOT / "templates").rglob("*.html"):
        assert "static 'js/" not in template.read_text(), template


def _modules_in(response):
    return re.findall(r"^// (js/\S+)$", response.text, re.MULTILINE)


def _render(source):
    return Template(source).render(Context())
