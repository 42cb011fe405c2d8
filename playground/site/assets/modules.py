"""Turns the ES modules in static/js into scripts that can be joined, so that a page needs one request and not forty.

A module may use `import "./file.js";`, `import { a, b } from "./file.js";` and `export` before a declaration.
A line that starts with `//` is left out, even inside a template literal.
"""

import posixpath
import re
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache

from msgspec import Struct

from .files import static_files

FOLDER = "js/"
IMPORT = re.compile(r'^import (?:\{([\w\s,]*)\} from )?"(\.[^"]+)";$', re.MULTILINE)
EXPORT = re.compile(r"^export (?=(?:const|let|class|function|async function) (\w+))", re.MULTILINE)
COMMENT_LINE = re.compile(r"^ *//.*\n", re.MULTILINE)

# Imports and exports are getters, so they stay live as in a real module, and two modules may import each other.
# `with` puts the imports in scope, so that the module's own code is not rewritten. That code runs in strict mode.
SCRIPT = """\
// {name}
with ({{ __proto__: null, {imports} }}) (() => {{
"use strict";
(globalThis.$modules ??= {{}})["{name}"] = {{ {exports} }};
{code}}})();
"""


class Module(Struct, frozen=True):
    name: str
    # The names that it takes from each other module.
    imports: dict[str, list[str]]
    exports: list[str]
    # Its source, without comment lines, the import statements and the word `export`.
    code: str

    def as_script(self) -> str:
        """Return it as a script, which must run after those of the modules that it imports."""
        imports = [
            _getter(name, f'$modules["{module}"].{name}') for module, names in self.imports.items() for name in names
        ]
        exports = [_getter(name, name) for name in self.exports]
        return SCRIPT.format(name=self.name, imports=", ".join(imports), exports=", ".join(exports), code=self.code)


@cache
def read_module(name: str) -> Module:
    source = COMMENT_LINE.sub("", static_files()[name].read_text(encoding="utf-8"))
    imports: dict[str, list[str]] = {}
    for names, relative_path in IMPORT.findall(source):
        module = posixpath.normpath(posixpath.join(posixpath.dirname(name), relative_path))
        imports.setdefault(module, []).extend(re.findall(r"\w+", names))
    code = EXPORT.sub("", IMPORT.sub("", source))
    return Module(name, imports, EXPORT.findall(source), code)


def read_modules() -> None:
    """Read every module, so that no page waits for that."""
    for name in static_files():
        if name.startswith(FOLDER):
            read_module(name)


def forget_modules() -> None:
    """Read each module again at its next use, because a developer may have changed it."""
    read_module.cache_clear()
    modules_to_run.cache_clear()


@lru_cache
def modules_to_run(names: tuple[str, ...]) -> tuple[str, ...]:
    """Return these modules and all that they import, in the order in which a browser would run them."""
    return tuple(_after_their_imports(names, seen=set()))


def _after_their_imports(names: Iterable[str], seen: set[str]) -> Iterator[str]:
    for name in names:
        if name not in seen:
            seen.add(name)
            yield from _after_their_imports(read_module(name).imports, seen)
            yield name


def _getter(name: str, value: str) -> str:
    return f"get {name}() {{ return {value}; }}"
