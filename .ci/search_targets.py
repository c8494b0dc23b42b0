"""Fails unless `search`, with no flag, meets its targets in `remembered.py`."""

import sys
from pathlib import Path

from finding import show
from remembered import measure

figures: dict[str, dict[str, float]] = measure(Path(sys.argv[1]))
show(figures)
search: dict[str, float] = figures["search"]
targets: dict[str, bool] = {
    "the right session is first for 80%": search["first"] >= 0.80,
    "the right session is among the first five for 94%": search["top 5"] >= 0.94,
}
missed: list[str] = [f"missed: {target}" for target, is_met in targets.items() if not is_met]
sys.exit("\n".join(missed) or None)
