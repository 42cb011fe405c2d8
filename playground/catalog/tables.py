"""The catalog as a manual page: python -m playground.catalog.tables > docs/parameters.md"""

from collections import defaultdict
from collections.abc import Iterator

from .data import MODELS, PARAMETERS, PROVIDERS, custom_provider
from .rules import limits
from .target import Target, resolve
from .typed import write_value
from .types import FORMATS, Format, Parameter

INTRODUCTION = """# Parameters

These tables are generated from the catalog; [providers.md](providers.md) says how to change it.
A field that is unset is not sent. "Unverified" means that no reference confirms that the provider honours the field."""
REAL = [provider for provider in PROVIDERS.values() if not provider.simulated]
CUSTOM = custom_provider("custom", "Custom", "", list(FORMATS), ["any"])


def page() -> str:
    return "\n".join([INTRODUCTION, *_providers(), *_efforts(), *(line for f in FORMATS for line in _fields(f))]) + "\n"


def _table(title: str, *columns: str) -> list[str]:
    return ["", f"## {title}", "", _row(*columns), _row(*["---"] * len(columns))]


def _row(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"


def _providers() -> Iterator[str]:
    yield from _table("Providers", "Provider", "Id", "Origin", *FORMATS.values(), "Models")
    for provider in REAL:
        paths = [f"`{provider.paths[format]}`" if format in provider.paths else "no" for format in FORMATS]
        yield _row(provider.name, f"`{provider.id}`", f"`{provider.origin}`", *paths, ", ".join(provider.models))


def _efforts() -> Iterator[str]:
    efforts = next(parameter.choices for parameter in PARAMETERS if parameter.role == "effort")
    yield from _table("The level at which each effort runs", "Model", *efforts)
    for model in MODELS.values():
        mapped = {effort: f"{level}†" for effort, level in model.mapped_efforts.items()}
        yield _row(model.id, *((model.efforts | mapped).get(effort, "error") for effort in efforts))
    yield f"\n† Only at {', '.join(p.name for p in REAL if p.maps_efforts)}; an error elsewhere."


def _fields(format: Format) -> Iterator[str]:
    providers = [provider for provider in (*REAL, CUSTOM) if format in provider.paths]
    targets = [[resolve(provider, format, model) for model in provider.models] for provider in providers]
    yield from _table(FORMATS[format], "Field", *(provider.name for provider in providers), "Default", "Meaning")
    for parameter in PARAMETERS:
        if format in parameter.formats:
            cells = [_cell(parameter.path, by_model) for by_model in targets]
            yield _row(f"`{parameter.path}`", *cells, write_value(parameter.default), parameter.help)


def _cell(path: str, by_model: list[Target]) -> str:
    models = defaultdict(list)
    for target in by_model:
        models[_values(target.parameters.get(path))].append(target.model.id)
    if len(models) == 1:
        return next(iter(models))
    return "<br>".join(f"{', '.join(names)}: {values}" for values, names in models.items())


def _values(parameter: Parameter | None) -> str:
    if parameter is None:
        return "no"
    return (limits(parameter) or "yes") + " (unverified)" * (parameter.evidence == "unverified")


if __name__ == "__main__":
    print(page(), end="")
