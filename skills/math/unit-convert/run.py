"""Convert a quantity by way of its SI unit."""

import json
import sys

INCH, POUND, GALLON = 0.0254, 0.45359237, 3.785411784
FOOT, MILE = 12 * INCH, 63_360 * INCH
SIZES = {
    "length": {"mm": 0.001, "cm": 0.01, "m": 1, "km": 1000, "里": 500, "尺": 1 / 3, "寸": 1 / 30}
    | {"in": INCH, "ft": FOOT, "yd": 3 * FOOT, "mi": MILE, "nmi": 1852},
    "weight": {"mg": 1e-6, "g": 0.001, "kg": 1, "t": 1000, "斤": 0.5, "两": 0.05}
    | {"oz": POUND / 16, "lb": POUND, "st": 14 * POUND},
    "volume": {"ml": 0.001, "l": 1, "tsp": GALLON / 768, "tbsp": GALLON / 256, "floz": GALLON / 128}
    | {"cup": GALLON / 16, "pt": GALLON / 8, "qt": GALLON / 4, "gal": GALLON},
    "area": {"m2": 1, "km2": 1e6, "ha": 1e4, "ft2": FOOT**2, "acre": 43_560 * FOOT**2, "亩": 2000 / 3},
    "speed": {"m/s": 1, "km/h": 1000 / 3600, "mph": MILE / 3600, "knot": 1852 / 3600},
    "temperature": {"c": 1, "f": 5 / 9, "k": 1},
}
KIND_OF = {unit: kind for kind, sizes in SIZES.items() for unit in sizes}
FREEZING_POINT = {"f": 32, "k": 273.15}


def fail(code, message):
    print(json.dumps({"error": {"code": code, "message": message}}))
    sys.exit(1)


def symbol(unit):
    name = unit.strip().lower().lstrip("°").replace("²", "2")
    if name not in KIND_OF:
        fail("UNKNOWN_UNIT", f"{unit} is not known. Use one of: {' '.join(KIND_OF)}.")
    return name


def convert(value, source, target):
    old, new = symbol(source), symbol(target)
    if KIND_OF[old] != KIND_OF[new]:
        fail("INCOMPATIBLE", f"{source} measures {KIND_OF[old]}, but {target} measures {KIND_OF[new]}.")
    sizes = SIZES[KIND_OF[old]]
    result = (value - FREEZING_POINT.get(old, 0)) * sizes[old] / sizes[new] + FREEZING_POINT.get(new, 0)
    return {"value": float(f"{result:.12g}"), "unit": target}


if __name__ == "__main__":
    print(json.dumps(convert(**json.load(sys.stdin.buffer))))
