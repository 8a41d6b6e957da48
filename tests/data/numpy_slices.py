"""Writes numpy_slices.jsonl: seeded subscripts, as text, and what NumPy selects with them.

python3 tests/data/numpy_slices.py
"""

import json
import math
import random
import re
from pathlib import Path
from typing import Any

import numpy as np

CASES = 1500


def number(rng: random.Random, length: int) -> str:
    """Mostly near the axis, on either side of each end, and now and then far outside it."""
    if rng.random() < 0.04:
        return rng.choice(["", "-"]) + str(rng.choice([2**31, 2**63 - 1, 2**63, 2**64, 10**40]))
    value = rng.randint(-length - 2, length + 2)
    return rng.choice([f"{value}"] * 8 + [f"{value:+}", f"{value}".replace("-", "- ")])


def subscript(rng: random.Random, length: int) -> str:
    if rng.random() < 0.25:
        inside = length > 0 and rng.random() < 0.85
        return str(rng.randrange(-length, length)) if inside else number(rng, length)
    parts = [rng.choice(["", "", "None"] + [number(rng, length)] * 3) for _ in range(2)]
    if rng.random() < 0.6:
        parts.append(rng.choice(["", "None", "1", "2", "-1", "-1", "-2", "-3", number(rng, length)]))
    return rng.choice([":", ":", " : "]).join(parts)


def text(rng: random.Random, shape: list[int]) -> str:
    """Subscripts for the first and the last axes, sometimes too many, or with a slip of the hand."""
    entries = [subscript(rng, length) for length in shape]
    start = rng.randint(0, len(shape))
    end = rng.randint(start, len(shape))
    if rng.random() < 0.4:
        entries[start:end] = [rng.choice(["...", "...", "Ellipsis"])]
    elif rng.random() < 0.4:
        del entries[start:]
    for extra, chance in [("None", 0.3), ("np.newaxis", 0.1), ("0", 0.04), ("...", 0.04)]:
        if rng.random() < chance:
            entries.insert(rng.randint(0, len(entries)), extra)
    joined = rng.choice([", ", ",", " , "]).join(entries) + rng.choice(["", "", "", ","])
    if entries and rng.random() < 0.12:
        place = rng.randrange(len(joined))
        slip = joined[:place] + rng.choice(["", ":", ",", " ", ".", "0"]) + joined[place + 1 :]
        # Python would do the arithmetic, which is no part of the notation.
        if not re.search(r"\d *[-+]", slip):
            return slip
    return joined if entries else "()"


def case(rng: random.Random) -> dict[str, Any]:
    rank = rng.choice([0, 1, 1, 2, 2, 3, 3, 4, 5, 9])
    longest = [0, 12, 7, 5, 3, 3][rank] if rank < 9 else 2
    shape = [0 if rng.random() < 0.03 else rng.randint(1, longest) for _ in range(rank)]
    written = text(rng, shape)
    array = np.arange(math.prod(shape)).reshape(shape)
    try:
        part = np.asarray(eval(f"a[{written}]", {"a": array, "np": np}))
    except (SyntaxError, NameError, AttributeError, IndexError, ValueError, TypeError, OverflowError):
        return {"shape": shape, "text": written, "result": None}
    if part.size == 0 and rng.random() < 0.7:
        return case(rng)
    return {"shape": shape, "text": written, "result": part.shape, "values": part.ravel().tolist()}


def main() -> None:
    rng = random.Random(1)
    lines = (json.dumps(case(rng), separators=(",", ":")) + "\n" for _ in range(CASES))
    Path(__file__).with_suffix(".jsonl").write_text("".join(lines))


if __name__ == "__main__":
    main()
