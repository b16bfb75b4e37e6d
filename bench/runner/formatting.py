"""Numbers and Markdown tables as text."""

import math
from collections.abc import Sequence

NOT_MEASURED = "-"


def number(value: float | None, unit: str = "") -> str:
    """Formats with three significant digits, or more where the whole part has them."""
    if value is None:
        return NOT_MEASURED
    decimals = max(0, 2 - math.floor(math.log10(value))) if value > 0 else 0
    return f"{value:,.{decimals}f}{unit}"


def markdown(lines: Sequence[dict[str, str]], text_columns: int = 1) -> str:
    """Each line has its cells by heading. The first columns are text, and the rest numbers."""
    widths = {name: max(3, len(name), *(len(line[name]) for line in lines)) for name in lines[0]}
    texts = list(widths)[:text_columns]
    rule = {
        name: "-" * (size - 1) + ("-" if name in texts else ":") for name, size in widths.items()
    }

    def padded(line: dict[str, str], name: str) -> str:
        return (str.ljust if name in texts else str.rjust)(line[name], widths[name])

    return "\n".join(
        "| " + " | ".join(padded(line, name) for name in widths) + " |"
        for line in [{name: name for name in widths}, rule, *lines]
    )
