"""Fails unless `search` and `why` meet their targets in the shared `finding.py`."""

import sys
from pathlib import Path

from finding import measure, show

figures: dict[str, dict[str, float]] = measure(Path(sys.argv[1]), ["--any"])
show(figures)
search, baseline, why = figures["search"], figures["bm25"], figures["why"]
targets: dict[str, bool] = {
    "search is level with BM25 for first place": search["first"] >= baseline["first"],
    "search is level with BM25 for the first five": search["top 5"] >= baseline["top 5"],
    "why has the right session for 98.5%": why["session"] >= 0.985,
    "why has the right request for 98%": why["request"] >= 0.98,
    "why is right and certain for 69%": why["certain"] >= 0.69,
    "why is wrongly certain for at most 0.5%": why["wrongly certain"] <= 0.005,
}
missed: list[str] = [f"missed: {target}" for target, is_met in targets.items() if not is_met]
sys.exit("\n".join(missed) or None)
