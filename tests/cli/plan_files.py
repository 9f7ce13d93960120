"""A room with guests, and what the tests read from its SVG plan."""

from xml.etree import ElementTree

from folders import write_csv

NAMES = [
    "Al",
    "Émile Zola",
    "Ada King, Countess of Lovelace",
    "Maximiliana Featherstonehaugh-Cholmondeley",
    "Dr Wolfgang Amadeus von und zu Liechtenstein III",
    "<b>Bo</b> & Co",
]


def wedding(strew, guests):
    """An L-shaped room with 18 seats at two tables. Guest i has the id 100 + i, and a name from NAMES."""
    rows = [[100 + i, NAMES[i % len(NAMES)] + (f" {i}" if i >= len(NAMES) else "")] for i in range(guests)]
    write_csv(strew.folder / "guests.csv", [["Nr", "Full name"], *rows])
    write_csv(strew.folder / "tables.csv", [["name", "x", "y"], ["Rose", 4, 3], ["The Bride's Oldest Friends", 8, 3]])
    occupants = {"file": "guests.csv", "columns": {"id": "Nr", "name": "Full name"}}
    return {
        "surfaces": {"room": {"plane": 0, "zone": {"polygon": [[0, 0], [32, 0], [32, 9], [16, 9], [16, 14], [0, 14]]}}},
        "assets": {"table": {"radius": 0.9, "height": 0.75, "seats": "round"}, "guest": {"radius": 0.22}},
        "layers": [
            {"name": "tables", "at": "tables.csv", "assets": "table"},
            {"name": "guests", "on_seats_of": "tables", "assets": "guest", "occupants": occupants},
        ],
    }


def plan_of(output):
    return ElementTree.parse(output.folder / "placements.svg").getroot()


def colours_of(output):
    """Red, green and blue by asset, or by layer for bare points."""
    groups = plan_of(output).findall(".//*[@data-layer]")
    return {one.get("data-asset", one.get("data-layer")): list(bytes.fromhex(one.get("fill")[1:])) for one in groups}
