"""Sharing and reading without a browser."""

import html
import io
import json
import re
from urllib.parse import urlsplit

from PIL import Image

from tests.screen import soup

TAG = re.compile(r"<[^>]*>")
HTMX = {"HX-Request": "true"}
ALL = ["prompt", "reasoning", "images"]


def png(colour):
    Image.new("RGB", (8, 8), colour).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


PNG = png("red")


def upload(client, data):
    return soup(client.post("/images", {"file": io.BytesIO(data)})).select_one("[name=image]")["value"]


def share(screen, include=ALL, **terms):
    """Returns the new link's path."""
    data = {"include": include, "audience": "anyone", "head": screen.controls["head"]} | terms
    dialog = soup(screen.client.post(screen.one("[hx-get^='/shares/of']")["hx-get"], data, headers=HTMX))
    return urlsplit(dialog.select_one(".links input[readonly]")["value"]).path


def press(client, name):
    """Update or Revoke, for the newest link on the page of all links."""
    return client.post(soup(client.get("/shares")).find("button", string=name)["formaction"])


def everything_at(client, link):
    """The page and all that it links to on this server, as one text."""
    page = client.get(link)
    queries = {a["href"] for a in soup(page).select("a[href^='?']")}
    queries |= {query.removesuffix("&file=json") for query in queries}
    answers = [page, *(client.get(link + query) for query in queries)]
    assert {answer.status_code for answer in answers} == {200}
    return "\n".join(answer.text + html.unescape(TAG.sub("", answer.text)) for answer in answers)


def bodies_at(client, link):
    return [json.loads(body.get_text()) for body in soup(client.get(link)).select("[data-request-body]")]


def exported(screen):
    return screen.client.get(f"/c/{screen.id}/export.json").content


def imported(client, data):
    data = data if isinstance(data, bytes) else json.dumps(data).encode()
    return client.post("/shares/transfer", {"file": io.BytesIO(data)})
