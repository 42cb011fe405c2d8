"""The icons. They are written into the page, because a browser draws that sooner than a reference to a file."""

from pathlib import Path

import msgspec
from django.utils.html import format_html

ELEMENT = '<svg class="icon" viewBox="0 0 16 16" aria-hidden="true"><path d="{}"/></svg>'
PATHS = msgspec.toml.decode(Path(__file__).with_suffix(".toml").read_bytes(), type=dict[str, str])
ICONS = {name: format_html(ELEMENT, path) for name, path in PATHS.items()}
