"""Writes a site with a GeoPackage, and what the command given as the argument makes of it and of the samples."""

import json
import subprocess
import sys
from pathlib import Path

import geopandas
import shapely

site = Path("site")
site.mkdir()
wood = shapely.Point(24.94, 60.17).buffer(0.002) - shapely.box(24.94, 60.17, 24.941, 60.171)
geopandas.GeoSeries([wood], crs="EPSG:4326").to_file(site / "wood.gpkg")
layer = {"name": "trees", "zone": {"file": "wood.gpkg"}, "density": 0.02, "spacing": 2}
(site / "wood.json").write_text(json.dumps({"crs": "EPSG:3067", "layers": [layer]}))
(site / "grid.nc").write_bytes(b"CDF\x01" + bytes(28))
(site / "grid.json").write_text(json.dumps({"layers": [layer | {"mask": "grid.nc"}]}))

digests = {}
for scene in ("samples/forest.yaml", "samples/carpark.yaml", "site/wood.json"):
    subprocess.run([sys.argv[1], "run", scene, "-o", "out", "--quiet", "--no-preview"], check=True)
    digests[scene] = json.loads(Path("out/manifest.json").read_text())["digest"]
info = subprocess.check_output([sys.argv[1], "info"], text=True)
Path("expected.json").write_text(json.dumps({"digests": digests, "info": info}))
