"""A program may use the GDAL that strew links. Its settings and its threads stay its own."""

START = """
import ctypes, ctypes.util, json, os, socket, subprocess
import strew

ring = [[24.94, 60.17], [24.942, 60.17], [24.942, 60.171], [24.94, 60.17]]
with open("field.geojson", "w") as file:
    json.dump({"type": "Polygon", "coordinates": [ring]}, file)

def digest():
    return strew.run({"layers": [{"name": "it", "count": 50, "zone": {"file": "field.geojson"}}]}).manifest["digest"]
"""


def test_reading_a_map_leaves_the_programs_gdal_as_it_was(script):
    script(
        START
        + """
own = socket.create_server(("127.0.0.1", 0))
os.environ["PROJ_NETWORK_ENDPOINT"] = f"http://127.0.0.1:{own.getsockname()[1]}"
gdal = ctypes.CDLL(ctypes.util.find_library("gdal"))
gdal.CPLGetConfigOption.restype = ctypes.c_char_p
gdal.OSRSetPROJEnableNetwork(1)
gdal.CPLSetConfigOption(b"GDAL_VRT_ENABLE_PYTHON", b"YES")
digest()
assert gdal.OSRGetPROJEnableNetwork() == 1
assert gdal.CPLGetConfigOption(b"GDAL_VRT_ENABLE_PYTHON", None) == b"YES"
assert gdal.CPLGetConfigOption(b"CPL_VSIL_CURL_ALLOWED_FILENAME", None) is None
socket.create_connection(own.getsockname()).close()
subprocess.run("true", check=True)
"""
    )


def test_a_forked_child_reads_maps_too(script):
    script(
        START
        + """
first = digest()
if (child := os.fork()) == 0:
    os._exit(digest() != first)
assert os.waitpid(child, 0)[1] == 0 and digest() == first
"""
    )
