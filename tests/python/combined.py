"""Seeded scenes that combine ground, levels, groups, lattices, lines, fields, species, units and map coordinates."""

import random
from pathlib import Path

import numpy as np
import rasterio
import trimesh

SIDE = 24  # In metres, as are all lengths here until `Maker.length` converts them.
UNITS = {"m": 1, "cm": 0.01, "ft": 0.3048}
MAPS = {"m": ("EPSG:25832", 677400, 5537700), "ft": ("EPSG:2263", 980000, 200000)}


def box(low, high):
    return trimesh.creation.box(bounds=[low, high])


def sheet_of(heights, low, side):
    count = len(heights)
    x, y = np.meshgrid(*[np.linspace(start, start + side, count) for start in low])
    first = (np.arange(count - 1)[:, None] * count + np.arange(count - 1)).ravel()
    faces = [first[:, None] + np.array(steps) for steps in ([0, 1, count + 1], [0, count + 1, count])]
    return trimesh.Trimesh(np.dstack([x, y, heights]).reshape(-1, 3), np.vstack(faces), process=False)


class Maker(random.Random):
    def __init__(self, seed):
        super().__init__(seed)
        self.noise = np.random.default_rng(seed)
        self.units = self.choice(["m", "m", "cm", "ft"])
        on_map = self.units in MAPS and self.chance(0.5)
        self.crs, *self.corner = MAPS[self.units] if on_map else (None, *self.choice([(0, 0), (-700, 300)]))

    def chance(self, share):
        return self.random() < share

    def length(self, metres):
        return (np.asarray(metres, float) / UNITS[self.units]).tolist()

    def at(self, *points):
        """One flat list."""
        return np.add(self.length(points), self.corner).ravel().tolist()

    def rect(self, *sides):
        return {"rect": self.at(sides[:2], sides[2:])}

    def raster(self, name, values, **options):
        """The keys that place it: a GeoTIFF on a map, and else an array with an extent."""
        if self.crs is None:
            return values, {"extent": self.rect(0, 0, SIDE, SIDE)["rect"]}
        pixel, (left, top) = self.length(SIDE / len(values)), self.at([0, SIDE])
        place = rasterio.Affine(pixel, 0, left, 0, -pixel, top)
        with rasterio.open(name, "w", "GTiff", *values.shape, 1, self.crs, place, values.dtype, **options) as file:
            file.write(values, 1)
        return name, {}

    def heightmap(self):
        heights = self.noise.uniform(0, self.length(self.choice([0.5, 3])), [self.choice([5, 14, 40])] * 2)
        heights[self.noise.random(heights.shape) < self.choice([0, 0, 0.02])] = np.nan
        source, keys = self.raster("heights.tif", heights.astype("f4"))
        keys |= {"interpolation": self.choice(["bilinear", "triangles"]), "voids": self.choice(["keep", "fill"])}
        return {"heightmap": source, **keys}

    def part(self):
        """A box, a ramp, a rock, a tray or a table, somewhere near the ground."""
        width, depth, height = self.uniform(1, 7), self.uniform(1, 7), self.choice([0.05, 0.4, 1.2, 2.6])
        part = box([0, 0, -0.5], [width, depth, height])
        kind = self.randrange(6)
        if kind == 1:
            part = box([0, 0, -0.15], [width + 3, depth, 0])
            part.apply_transform(trimesh.transformations.rotation_matrix(-self.uniform(0.05, 0.9), [0, 1, 0]))
        elif kind == 2:
            part = trimesh.convex.convex_hull(self.noise.normal(0, [width / 3, depth / 3, 0.7], (14, 3)))
        elif kind == 3:
            part = sheet_of(np.pad(np.zeros((2, 2)), 1, constant_values=height) + 0.3, [0, 0], width)
        elif kind == 4:
            legs = [
                box([x, y, -0.5], [x + 0.3, y + 0.3, height + 0.5])
                for x in (0.1, width - 0.4)
                for y in (0.1, depth - 0.4)
            ]
            part = trimesh.util.concatenate([box([0, 0, height + 0.5], [width, depth, height + 0.6]), *legs])
        if self.chance(0.25):
            part.update_faces(part.face_normals[:, 2] > -0.9)
        if self.chance(0.15):
            part.invert()
        part.apply_transform(trimesh.transformations.rotation_matrix(self.choice([0, self.uniform(0, 6)]), [0, 0, 1]))
        return part.apply_translation([self.uniform(1, SIDE - 4), self.uniform(1, SIDE - 4), 0])

    def mesh(self):
        bumps = self.noise.uniform(0, self.choice([0, 0.5, 2.5]), [self.choice([2, 7, 15])] * 2)
        parts = [sheet_of(bumps, [0, 0], SIDE), *(self.part() for _ in range(self.randrange(9)))]
        for z in self.choice([[], [3.5], [3.5, 7]]):
            parts.append(box([self.uniform(-1, 8), 2, z - 0.3], [self.uniform(14, 26), 20, z]))
        mesh = trimesh.util.concatenate(parts)
        if self.chance(0.1):
            mesh.invert()
        up = self.choice("yz")
        mesh.vertices = mesh.vertices[:, [0, 2, 1]] * [1, 1, -1] if up == "y" else mesh.vertices
        path = Path("ground." + self.choice(["obj", "glb", "ply", "stl"]))
        mesh.export(path)
        return {"mesh": path, "up": up, "unit_scale": self.length(1), "offset": [*self.corner, 0]}

    def surfaces(self):
        whole = self.rect(0, 0, SIDE, SIDE)
        walkway = {"line": [self.at([2, 3]), self.at([12, 20]), self.at([22, 3])], "width": self.length(5)}
        ramp = [[*self.at(point), self.length(z)] for point, z in [([0, 0], 0), ([SIDE, 0], 5), ([0, SIDE], 1)]]
        kinds = [self.mesh, self.mesh, self.mesh, self.heightmap, lambda: {"plane": ramp, "zone": whole}]
        surfaces = {"ground": self.choice([*kinds, lambda: {"plane": 0, "zone": whole}])()}
        if self.chance(0.3):
            surfaces["deck"] = {"plane": self.length(self.choice([1.5, 4])), "zone": walkway}
        return surfaces

    def assets(self):
        def sized(height, **plan):
            return {key: self.length(value) for key, value in {**plan, "height": height}.items()}

        return {
            "can": sized(0.12, radius=0.04),
            "person": sized(1.8, radius=0.25),
            "slab": sized(0.05, size=[2, 1]),
            "raft": sized(0.3, size=[4, 2.5]),
            "mast": sized(9, radius=0.15),
            "shadow": sized(0, radius=0.6),
            "rooted": {"semicircle": self.length(0.5), "z": self.length([-0.2, 1])},
            "table": sized(0.75, size=[1.8, 0.9]) | {"seats": "rect"},
        }

    def along(self):
        arc = {"arc": [*self.at([12, 12]), self.length(8), 20, self.choice([200, 380])]}
        line, sides = self.choice(
            [("path", ["left", "both"]), (arc, ["right", "both"]), ("pond", ["inside", "outside"])]
        )
        along = {"of": line, "side": self.choice(sides), self.choice(["offset", "gap"]): self.length(0.7)}
        along |= self.some([(0.3, "rows", [{"count": 2, "step": self.length(2)}]), (0.4, "turn", ["toward", "away"])])
        if self.chance(0.4):
            return {"along": along, "count": 30, "attempts": 5}
        return {"along": along | {"every": self.length(self.choice([1.1, [1, 3]]))}}

    def request(self, earlier):
        parent = earlier[-1] if earlier and self.chance(0.5) else None
        if parent and parent["assets"] == ["table"]:
            return self.choice(
                [{"on_seats_of": parent["name"]}, {"on_top_of": parent["name"], "count": 3, "scale": 0.3}]
            )
        if parent:
            return {
                "around": {"layer": parent["name"], "radius": self.length([0.5, 3])},
                "count": [1, 3],
                "attempts": 5,
            }
        lattice = {"origin": self.at([0.5, 0.5]), "rotation": self.choice([0, 0, 9])}
        request = self.choice(
            [
                {"count": 70, "attempts": 8},
                {"count": 400, "attempts": 3, "spacing": self.length(0.4), "relax": 0.2},
                {"density": self.choice(["0.2/m2", "9000/ha"]), "attempts": 3},
                {"fill": True, "spacing": self.length(self.choice([0.8, 2])), "attempts": 3},
                {"grid": lattice | {"step": self.length(2), "shape": [12, 12]}},
                {"grid": {"step": self.length([1.5, 2.5]), "rotation": self.choice([9, "longest_edge"])}},
                {"count": 60, "arrange": "packed", "spacing": self.length(1), "attempts": 4},
                {
                    "density": "0.5/m2",
                    "spacing": self.length(0.8),
                    "face": self.choice(["path", "pond"]),
                    "attempts": 4,
                },
                self.along(),
                self.along(),
                {
                    "hex": lattice | {"pitch": self.length(2.1)},
                    "jitter": self.length(self.choice([0, 0.3])),
                    "attempts": 2,
                },
            ]
        )
        if ("count" in request or "density" in request) and self.chance(0.3):
            source, keys = self.raster(f"mask{len(earlier)}.tif", self.noise.integers(0, 101, (6, 6), "u1"))
            request["mask"] = {"file": source, "range": [30, 80], **keys}
        return request | {"hints": {"level": self.choice(["highest", "lowest", "all", "all"])}}

    def source(self, earlier):
        """A field from 0 to 1."""
        kind = self.randrange(8)
        reach = [
            [0, self.choice([0, 1])],
            [self.length(1), 0.5],
            [self.length(self.choice([2, 6])), self.choice([0, 1])],
        ]
        if kind == 0:
            values = self.noise.uniform(-20, 120, (7, 7)).astype("f4")
            values[self.noise.random(values.shape) < 0.1] = np.nan
            source, keys = self.raster(f"field{self.getrandbits(32)}.tif", values)
            return {"file": source, "smooth": self.chance(0.5), "range": [0, 100], "default": 0.5, **keys}
        if kind == 1:
            return {"terrain": "altitude", "range": self.length(self.choice([[-1, 3], [5, 0]]))}
        if kind == 2:
            return {"terrain": "slope", "ramp": [[0, 1], [15, 0.2], [50, 0]]}
        if kind == 3:
            return {"terrain": "aspect", "range": [0, 360], "default": 0.7}
        if kind == 4:
            return {"distance": self.choice(["path", "pond", *(layer["name"] for layer in earlier * 2)]), "ramp": reach}
        if kind == 5:
            return {"edge": self.choice(["path", "pond"]), "ramp": reach}
        if kind == 6:
            return {"field": "patches", "ramp": [[0.2, 0], [0.5, 1]]}
        return {"noise": self.length(self.choice([0.7, 9])), "octaves": self.randint(1, 4), "seed": self.randrange(3)}

    def field(self, earlier, low=0, high=1):
        parts = [self.source(earlier), self.source(earlier)]
        field = self.choice([parts[0], parts[0], parts, {"min": parts}, {"max": parts}, {"sum": parts, "times": 0.5}])
        return field if (low, high) == (0, 1) else {"field": field, "ramp": [[0, low], [1, high]]}

    def some(self, rules):
        return {key: self.choice(values) for share, key, values in rules if self.chance(share)}

    def settings(self, earlier, share):
        """What a layer and a species can both have."""
        spacings = [self.length(1.2), {"distance": self.field(earlier, *self.length([0.6, self.choice([1, 6])]))}]
        rules = [
            (share, "mask", [self.field(earlier)]),
            (share, "spacing", spacings),
            (share, "scale", [[0.5, 1.2], {"range": [0.8, 1.2], "by": self.field(earlier, 0.3, 1.2)}]),
            (share, "yaw", [{"step": 90}, {"step": 7, "range": [10, 80]}, 45]),
            (share, "lean", [[0, 4], [10, 30]]),
            (share, "sink", self.length([[0, 0.05], [0.1, 0.4]])),
        ]
        return self.some(rules)

    def species(self, earlier):
        other = self.choice(["path", "pond", *(layer["name"] for layer in earlier)])
        rules = [
            (0.5, "weight", [3, self.field(earlier), self.field(earlier, 0.1, 5)]),
            (0.15, "slope", [[0, 10], [4, 70]]),
            (0.15, "altitude", self.length([[-1, 1], [0.2, 9]])),
            (0.15, "within", [{other: self.length(4)}]),
            (0.15, "keep_away", [{other: {"distance": self.length(1), "mode": self.choice(["center", "footprint"])}}]),
            (0.1, "context", [{"radius": self.length(2), self.choice(["require", "avoid"]): ["near_road"]}]),
            (0.2, "align", [0, 1]),
            (0.2, "embed", [False, True]),
        ]
        return self.settings(earlier, 0.15) | self.some(rules)

    def with_fields(self, layer, earlier):
        layer = layer | self.settings(earlier, 0.3)
        if "spacing" in layer and self.chance(0.25):
            distance = layer["spacing"]["distance"] if isinstance(layer["spacing"], dict) else layer["spacing"]
            layer["spacing"] = {"distance": distance, "mode": "footprint"}
        if self.chance(0.5) and layer["assets"] != ["table"]:
            layer["assets"] = {name: self.species(earlier) for name in sorted({*layer["assets"], "person"})}
        if "density" in layer and self.chance(0.6):
            layer["density"] = self.field(earlier, 0, "1.5/m2")
        if self.chance(0.3):
            layer["attributes"] = {"tint": [0, 1], self.choice(["age", "vigour"]): self.field(earlier)}
        return layer

    def scenery(self):
        points = [self.at(point) for point in self.noise.uniform(0, SIDE, (8, 2)).round(self.choice([0, 3]))]
        return {"name": "scenery", "at": points, "assets": ["slab", "mast"], "pinned": True} | self.some(
            [(0.5, "embed", [True]), (0.5, "align", [1]), (0.3, "lean", [5]), (0.3, "sink", [self.length(0.1)])]
        )

    def layer(self, earlier):
        mixes = [
            ["can"],
            ["person"],
            ["slab"],
            ["raft", "mast"],
            ["can", "slab", "mast"],
            ["shadow", "rooted"],
            ["table"],
        ]
        layer = {"name": f"layer {len(earlier)}", "assets": self.choice(mixes), **self.request(earlier)}
        rules = [
            (0.35, "embed", [True]),
            (0.35, "align", [0.5, 1, 1]),
            (0.15, "grounding", ["pivot"]),
            (0.2, "max_gap", self.length([0.001, 0.1, 0.6])),
            (0.2, "max_sink", self.length([0, 0.05, 0.5])),
            (0.15, "slope", [[0, 5], [0, 35], [8, 70]]),
            (0.1, "headroom", self.length([0.2, 2.8])),
            (0.1, "margin", self.length([0.1, 0.5])),
            (0.1, "contain", ["pivot"]),
            (0.2, "collision", ["disabled"]),
            (0.1, "keep_away", [{"path": self.length(1)}]),
        ]
        return layer | self.some(rules)

    def scene(self):
        scene = {
            "seed": self.getrandbits(32),
            "units": self.units,
            "surfaces": self.surfaces(),
            "assets": self.assets(),
        }
        scene["obstacles"] = {"path": {"line": [self.at([0, 9]), self.at([SIDE, 12])], "width": self.length(0.5)}}
        scene |= {"crs": self.crs} if self.crs else {}
        scene |= {"level_gap": self.length(self.choice([0.3, 1.5]))} if self.chance(0.5) else {}
        scene["zones"] = {"pond": {"polygon": [self.at(point) for point in [[3, 14], [9, 15], [6, 17], [7, 22]]]}}
        scene["fields"] = {"patches": {"noise": self.length(6)}}
        has_fields = self.chance(0.6)
        layers = [self.scenery()] if has_fields and self.chance(0.25) else []
        for _ in range(self.randint(1, 4)):
            layer = self.layer(layers)
            layers.append(self.with_fields(layer, layers) if has_fields else layer)
        return scene | {"layers": layers}


def combined_scene(seed):
    """Its files are written to the current folder."""
    return Maker(seed).scene()
