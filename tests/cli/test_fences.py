"""A scene never uses the network or runs anything. Each file here makes plain GDAL do so, which shows that it could."""

import json
import os
import socketserver
import subprocess
import sys
import threading
import zipfile
from pathlib import Path

import numpy as np
import pytest
import shapely
from map_files import scatter_in, scatter_on, write_raster, write_vectors

FIELD = shapely.box(500000, 5000000, 500040, 5000040)


class Server(socketserver.ThreadingTCPServer):
    """On loopback. It counts connections, and has nothing to give."""

    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), None)
        self.connections = 0
        self.port = self.server_address[1]
        self.address = f"127.0.0.1:{self.port}"
        self.url = f"http://{self.address}"
        # Only search paths are inherited, and every endpoint that has a default is this server.
        paths = ["PATH", "LD_LIBRARY_PATH", "PROJ_DATA"]
        self.environment = {name: os.environ[name] for name in paths if name in os.environ} | {
            "HOME": str(folder),
            "PROJ_NETWORK": "ON",
            "PROJ_NETWORK_ENDPOINT": self.url,
            "AWS_S3_ENDPOINT": self.address,
            "AWS_HTTPS": "NO",
            "AWS_VIRTUAL_HOSTING": "FALSE",
            "AWS_ACCESS_KEY_ID": "none",
            "AWS_SECRET_ACCESS_KEY": "none",
            "AWS_STS_ROOT_URL": self.url,
            "CPL_AWS_STS_ROOT_URL": self.url,
            "CPL_AWS_EC2_API_ROOT_URL": self.url,
            "GML_SKIP_RESOLVE_ELEMS": "NONE",
            "GDAL_NUM_THREADS": "2",
        }

    def finish_request(self, request, _):
        self.connections += 1
        request.sendall(b"HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\nConnection: close\r\n\r\n")


@pytest.fixture
def server(tmp_path):
    with Server(tmp_path) as made:
        threading.Thread(target=made.serve_forever, args=[0.01]).start()
        yield made
        made.shutdown()


def plain_gdal(strew, environment, *arguments):
    script = Path(__file__).with_name("plain_gdal.py")
    subprocess.run([sys.executable, script, *arguments], cwd=strew.folder, env=environment, timeout=60, check=True)


def run(strew, scene, environment, *flags, status=2):
    strew.write("scene.json", scene)
    message = strew("run", "scene.json", "-o", "out", "--no-preview", *flags, env=environment, status=status).stderr
    assert status == 0 or "strew: scene.json:" in message
    return message


def raster_vrt(source, band="", inside=""):
    return f"""<VRTDataset rasterXSize="4" rasterYSize="4"><GeoTransform>0, 10, 0, 40, 0, -10</GeoTransform>
      <VRTRasterBand dataType="Float32" band="1" {band}>{inside}<SimpleSource>
        <SourceFilename relativeToVRT="0">{source}</SourceFilename><SourceBand>1</SourceBand>
      </SimpleSource></VRTRasterBand></VRTDataset>"""


def vector_vrt(source):
    layer = f'<OGRVRTLayer name="field"><SrcDataSource>{source}</SrcDataSource></OGRVRTLayer>'
    return f"<OGRVRTDataSource>{layer}</OGRVRTDataSource>"


WMS = """<GDAL_WMS><Service name="TMS"><ServerUrl>{0.url}/${{z}}/${{x}}/${{y}}.png</ServerUrl></Service>
  <DataWindow><UpperLeftX>0</UpperLeftX><UpperLeftY>9</UpperLeftY><LowerRightX>9</LowerRightX>
  <LowerRightY>0</LowerRightY><TileLevel>0</TileLevel></DataWindow><BandsCount>1</BandsCount></GDAL_WMS>"""

REMOTE = {
    "curl": (scatter_on, raster_vrt("/vsicurl/{0.url}/a.tif")),
    "query": (scatter_on, raster_vrt("/vsicurl?url={0.url}/a.tif")),
    "streaming": (scatter_on, raster_vrt("/vsicurl_streaming/{0.url}/a.tif")),
    "zipped": (scatter_on, raster_vrt("/vsizip//vsicurl/{0.url}/a.zip/a.tif")),
    "s3": (scatter_on, raster_vrt("/vsis3/bucket/a.tif")),
    "url": (scatter_on, raster_vrt("{0.url}/a.tif")),
    "opendap": (scatter_on, raster_vrt('NETCDF:"{0.url}/a.nc":z')),
    "wms": (scatter_on, WMS),
    "wms in a vrt": (scatter_on, raster_vrt("service.xml")),
    "wmts": (scatter_on, "<GDAL_WMTS><GetCapabilitiesUrl>{0.url}/a.xml</GetCapabilitiesUrl></GDAL_WMTS>"),
    "wcs": (scatter_on, "<WCS_GDAL><ServiceURL>{0.url}/?</ServiceURL><CoverageName>a</CoverageName></WCS_GDAL>"),
    "wfs": (scatter_in, "<OGRWFSDataSource><URL>{0.url}/wfs</URL></OGRWFSDataSource>"),
    "vector curl": (scatter_in, vector_vrt("/vsicurl/{0.url}/a.shp")),
    "vector url": (scatter_in, vector_vrt("{0.url}/a.geojson")),
    "postgres": (scatter_in, vector_vrt("PG:host=127.0.0.1 port={0.port} dbname=a user=a gssencmode=disable")),
}


@pytest.mark.parametrize("name", REMOTE)
def test_a_map_on_a_server_is_bad_input(strew, server, name):
    scene_of, text = REMOTE[name]
    strew.write("service.xml", WMS.format(server))
    strew.write("map.xml", text.format(server))
    message = run(strew, scene_of("map.xml"), server.environment)
    assert server.connections == 0
    assert "never uses the network" in message or name in ["postgres", "wms in a vrt"]
    plain_gdal(strew, server.environment, "map.xml")
    assert server.connections > 0


LINKED = {
    "a.geojson": """{{"type": "FeatureCollection", "crs": {{"type": "link", "properties": {{"href": "{0.url}/crs"}}}},
      "features": [{{"type": "Feature", "properties": {{}}, "geometry":
        {{"type": "Polygon", "coordinates": [[[0, 500], [9, 500], [9, 509], [0, 500]]]}}}}]}}""",
    "a.gml": """<wfs:FeatureCollection xmlns:wfs="http://www.opengis.net/wfs" xmlns:gml="http://www.opengis.net/gml"
      xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xmlns:xlink="http://www.w3.org/1999/xlink" xmlns:a="urn:a"
      xsi:schemaLocation="urn:a
        {0.url}/?SERVICE=WFS&amp;VERSION=1.0.0&amp;REQUEST=DescribeFeatureType&amp;TYPENAME=a:f">
      <gml:featureMember><a:f><a:owner xlink:href="{0.url}/b.gml#b"/><a:shape><gml:Polygon><gml:outerBoundaryIs>
      <gml:LinearRing><gml:coordinates>0,0 9,0 9,9 0,0</gml:coordinates></gml:LinearRing></gml:outerBoundaryIs>
      </gml:Polygon></a:shape></a:f></gml:featureMember></wfs:FeatureCollection>""",
}


@pytest.mark.parametrize("name", LINKED)
def test_links_in_a_local_map_are_not_followed(strew, server, name):
    strew.write(name, LINKED[name].format(server))
    run(strew, scatter_in(name), server.environment, status=0)
    assert server.connections == 0
    (strew.folder / "a.gfs").unlink(missing_ok=True)  # GDAL's note of the schema.
    plain_gdal(strew, server.environment, name)
    assert server.connections > 0


def test_a_scene_cannot_name_a_server_itself(strew, server):
    write_vectors(strew.folder / "field.gpkg", [FIELD])
    strew.write("crs.txt", "EPSG:25832")
    paths = [f"/vsicurl/{server.url}/a.tif", f"{server.url}/a.tif", f"WFS:{server.url}"]
    for scene in [scene_of(path) for path in paths for scene_of in [scatter_in, scatter_on]]:
        assert "cannot read" in run(strew, scene, server.environment)
    for crs in [f"{server.url}/crs", "crs.txt"]:
        assert "not a coordinate system" in run(strew, scatter_in("field.gpkg") | {"crs": crs}, server.environment)
    assert server.connections == 0


def test_no_grid_is_downloaded_and_the_result_is_the_same(strew, server):
    write_vectors(strew.folder / "ranch.gpkg", [shapely.box(-99, 31, -98.99, 31.01)], crs="EPSG:4267")
    offline = strew.place(scatter_in("ranch.gpkg") | {"crs": "EPSG:26914"}, "--no-preview").rows
    run(strew, scatter_in("ranch.gpkg") | {"crs": "EPSG:26914"}, server.environment, status=0)
    assert np.array_equal(np.load(strew.folder / "out/placements.npy"), offline)
    run(strew, scatter_in("ranch.gpkg") | {"crs": "EPSG:26714"}, server.environment, "--format", "geojson", status=0)
    assert server.connections == 0
    plain_gdal(strew, server.environment, "ranch.gpkg", "", "EPSG:26914")
    assert server.connections > 0


@pytest.mark.parametrize("way", ["python", "gpsbabel", "gpsbabel in a vrt", "sql"])
def test_a_map_runs_nothing(strew, server, way):
    mark = strew.folder / "mark"
    write_raster(strew.folder / "hill.tif", np.ones((4, 4), "f4"))
    write_vectors(strew.folder / "field.gpkg", [FIELD])
    strew.write("gpsbabel", f"#!/bin/sh\n: > '{mark}'\n").chmod(0o755)
    strew.write("track.nmea", "$GPGGA,0\n$GPGSA,0\n")
    strew.write("track.vrt", vector_vrt("GPSBabel:nmea:track.nmea"))
    code = f"<PixelFunctionCode>open('{mark}', 'w')\ndef f(*_, **__): pass</PixelFunctionCode>"
    function = "<PixelFunctionType>f</PixelFunctionType><PixelFunctionLanguage>Python</PixelFunctionLanguage>"
    strew.write("hill.vrt", raster_vrt("hill.tif", 'subClass="VRTDerivedRasterBand"', function + code))
    where = f"BlobToFile(x'00', '{mark}') = 1"
    scene, arguments = {
        "python": (scatter_on("hill.vrt"), ["hill.vrt"]),
        "gpsbabel": (scatter_in("track.nmea"), ["track.nmea"]),
        "gpsbabel in a vrt": (scatter_in("track.vrt"), ["track.vrt"]),
        "sql": (scatter_in("field.gpkg", where=where), ["field.gpkg", where]),
    }[way]
    environment = server.environment | {"GDAL_VRT_ENABLE_PYTHON": "YES", "SPATIALITE_SECURITY": "relaxed"}
    environment["PATH"] = f"{strew.folder}:{environment['PATH']}"
    run(strew, scene, environment)
    assert not mark.exists()
    plain_gdal(strew, environment, *arguments)
    assert mark.exists()


def test_local_files_that_name_others_are_read(strew):
    folder = strew.folder / "cartes d'été"
    folder.mkdir()
    write_raster(folder / "hill.tif", np.full((4, 4), 7, "f4"))
    (folder / "hill.vrt").write_text(raster_vrt(folder / "hill.tif"), encoding="utf-8")
    assert set(strew.place(scatter_on(folder / "hill.vrt"), "--no-preview").rows["z"]) == {7}
    write_vectors(folder / "field.shp", [FIELD])
    with zipfile.ZipFile(folder / "field.shp.zip", "w") as archive:
        for end in ["shp", "shx", "dbf", "prj"]:
            archive.write(folder / f"field.{end}", f"field.{end}")
    (folder / "field.vrt").write_text(vector_vrt(f"/vsizip/{folder}/field.shp.zip/field.shp"), encoding="utf-8")
    for name in ["field.shp.zip", "field.vrt"]:
        rows = strew.place(scatter_in(folder / name), "--no-preview").rows
        assert len(rows) == 500 and shapely.contains_xy(FIELD, rows["x"], rows["y"]).all()


def test_nothing_waits_on_a_pipe(strew, server):
    for name in ["pipe", "pipe.obj"]:
        os.mkfifo(strew.folder / name)
    strew.write("piped.vrt", raster_vrt(strew.folder / "pipe"))
    strew.write("outer.vrt", raster_vrt("piped.vrt"))
    strew.write("shapes.vrt", vector_vrt("pipe"))
    rasters = [scatter_on(name) for name in ["pipe", "piped.vrt", "outer.vrt"]]
    for scene in [scatter_in("pipe"), scatter_in("shapes.vrt"), *rasters, scatter_on("pipe.obj", "mesh")]:
        assert "a pipe" in run(strew, scene, server.environment)
    for name in ["pipe", f"{server.url}/a.bin"]:
        strew.write("floor.obj", f"mtllib {name}\nv 0 0 0\nv 9 0 0\nv 0 9 0\nf 1 2 3\n")
        run(strew, scatter_on("floor.obj", "mesh"), server.environment, status=0)
        gltf = {
            "asset": {"version": "2.0"},
            "scene": 0,
            "scenes": [{"nodes": [0]}],
            "nodes": [{"mesh": 0}],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
            "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
            "bufferViews": [{"buffer": 0, "byteLength": 36}],
            "buffers": [{"uri": name, "byteLength": 36}],
        }
        strew.write("floor.gltf", json.dumps(gltf))
        assert name in run(strew, scatter_on("floor.gltf", "mesh"), server.environment)
    assert server.connections == 0
