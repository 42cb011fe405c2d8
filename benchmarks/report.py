"""Prints results as Markdown tables, a row at a time."""

# Ten times the input may cost this many times as much.
GROWTH = 12


def heading(title: str, *columns: str) -> None:
    print(f"\n### {title}\n")
    row(*columns)
    row(*["---"] * len(columns))


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def ms(seconds: float) -> str:
    return f"{seconds * 1000:,.0f} ms"


def marked_if_missed(figure: str, met: bool) -> str:
    if met:
        return figure
    return f"**{figure} (missed)**"


def growth(small: float, large: float) -> str:
    return marked_if_missed(f"{large / small:.1f}×", large / small <= GROWTH)
