"""Fails unless `why` meets its targets in `reasons.py`."""

import sys
from pathlib import Path

from finding import TEAM, show
from reasons import measure

figures: dict[str, dict[str, float]]
length: float
figures, length = measure(Path(sys.argv[1]), TEAM / "reasons.json", None)
show(figures)
print(f"length  median {length:.0f} characters")
line, commit = figures["line"], figures["commit"]
targets: dict[str, bool] = {
    "the task is given for 90% of lines": line["task"] >= 0.90,
    "the reason is given for 80% of lines": line["reason"] >= 0.80,
    "the median answer has at most 1,100 characters": length <= 1100,
    "a session's own commit names it first for 98%": commit["right session first"] >= 0.98,
    "no typed commit is claimed": commit["wrongly confident"] == 0,
    "no typed commit is claimed in another repository": commit["wrongly confident elsewhere"] == 0,
}
missed: list[str] = [f"missed: {target}" for target, is_met in targets.items() if not is_met]
sys.exit("\n".join(missed) or None)
