"""Fits the starting speeds of the moons in `solar_system_full` to their places in 2010.

A small error in a moon's speed changes its period, so it drifts along its orbit. This scales each
speed until that drift is gone, keeps each system's barycentre, and rewrites the scenario in place:

    python3 tools/fit_moons.py path/to/orrery
"""

import csv
import math
import re
import subprocess
import sys
from pathlib import Path

Vector = list[float]

ROOT = Path(__file__).resolve().parent.parent
SCENARIO = ROOT / "assets/solar_system_full.orrery.ron"
REFERENCE = ROOT / "tests/orrery/data/moons.csv"
# 2010-01-04, in seconds from the scenario's epoch.
TIME = 315_835_200
OBLIQUITY = math.radians(84_381.448 / 3600)
# In km along the orbit.
GOOD_ENOUGH = 0.5
MOST_ROUNDS = 12
NUDGE = 1e-8


def dot(a: Vector, b: Vector) -> float:
    return sum(x * y for x, y in zip(a, b, strict=True))


def plus(a: Vector, b: Vector, factor: float) -> Vector:
    return [x + y * factor for x, y in zip(a, b, strict=True)]


def targets() -> dict[str, tuple[str, Vector]]:
    """Each moon's planet, and its place from that in ecliptic axes."""
    lines = (line for line in REFERENCE.read_text().splitlines() if not line.startswith("#"))
    sin, cos = math.sin(OBLIQUITY), math.cos(OBLIQUITY)
    found = {}
    for row in csv.DictReader(lines):
        if int(row["time"]) == TIME:
            x, y, z = (float(row[axis]) for axis in "xyz")
            found[row["moon"]] = (row["planet"], [x, y * cos + z * sin, z * cos - y * sin])
    return found


def field(text: str, body: str, name: str) -> re.Match[str]:
    match = re.search(rf'name: "{body}",.*?\b{name}: \(?([^)\n]*?)\)?,\n', text, re.DOTALL)
    if match is None:
        sys.exit(f"{SCENARIO} has no {name} for {body}")
    return match


def numbers(text: str, body: str, name: str) -> Vector:
    return [float(part) for part in field(text, body, name)[1].split(",")]


def pushed(text: str, body: str, change: Vector, factor: float) -> str:
    start, end = field(text, body, "velocity").span(1)
    velocity = plus(numbers(text, body, "velocity"), change, factor)
    return text[:start] + ", ".join(map(repr, velocity)) + text[end:]


def hastened(text: str, shares: dict[str, float]) -> str:
    """The scenario with the speeds of moons greater by these shares."""
    planets = {moon: planet for moon, (planet, _) in targets().items()}
    for moon, share in shares.items():
        family = [planets[moon], *(other for other in planets if planets[other] == planets[moon])]
        weight = numbers(text, moon, "gm")[0] / sum(numbers(text, it, "gm")[0] for it in family)
        velocity = numbers(text, moon, "velocity")
        text = pushed(pushed(text, moon, velocity, share), planets[moon], velocity, -share * weight)
    return text


def leads(orrery: str, text: str) -> dict[str, float]:
    """Writes and runs the scenario, and gives how far each moon ends ahead of its place, in km."""
    SCENARIO.write_text(text)
    command = [orrery, "run", str(SCENARIO), "--for", str(TIME)]
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    rows = {row["body"]: row for row in csv.DictReader(output.splitlines())}
    found = {}
    for moon, (planet, target) in targets().items():
        place, velocity = (
            [
                float(rows[moon][prefix + axis]) - float(rows[planet][prefix + axis])
                for axis in "xyz"
            ]
            for prefix in ("", "v")
        )
        found[moon] = dot(plus(place, target, -1), velocity) / math.hypot(*velocity)
    return found


def solve(matrix: list[Vector], values: Vector) -> Vector:
    """Gauss-Jordan elimination, for a matrix whose diagonal dominates."""
    rows = [[*row, value] for row, value in zip(matrix, values, strict=True)]
    for at in range(len(rows)):
        pivot = [part / rows[at][at] for part in rows[at]]
        rows = [pivot if n == at else plus(row, pivot, -row[at]) for n, row in enumerate(rows)]
    return [row[-1] for row in rows]


def main(orrery: str) -> None:
    text = SCENARIO.read_text()
    ahead = leads(orrery, text)
    families: dict[str, list[str]] = {}
    for moon, (planet, _) in targets().items():
        families.setdefault(planet, []).append(moon)
    # Moons in resonance share their errors, so each one's effect on its siblings is measured.
    # Those of different planets do not feel each other, and are nudged in the same run.
    nudged = [
        leads(orrery, hastened(text, {it[n]: NUDGE for it in families.values() if n < len(it)}))
        for n in range(max(map(len, families.values())))
    ]
    slopes = {moon: [(run[moon] - ahead[moon]) / NUDGE for run in nudged] for moon in ahead}
    for _ in range(MOST_ROUNDS):
        for moons in families.values():
            matrix = [slopes[moon][: len(moons)] for moon in moons]
            shares = solve(matrix, [-ahead[moon] for moon in moons])
            text = hastened(text, dict(zip(moons, shares, strict=True)))
        ahead = leads(orrery, text)
        worst = max(map(abs, ahead.values()))
        print(f"the worst moon is {worst:.2f} km off along its orbit")
        if worst < GOOD_ENOUGH:
            return
    sys.exit("the fit did not settle")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
