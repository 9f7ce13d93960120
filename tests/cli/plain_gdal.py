"""Reads a map with the GDAL that strew links, and no fence: `plain_gdal.py PATH [WHERE [CRS]]`."""

import ctypes
import ctypes.util
import sys

gdal = ctypes.CDLL(ctypes.util.find_library("gdal"))


def call(name, *arguments):
    """Handles and whole numbers alike go as pointers."""
    function = getattr(gdal, name)
    function.restype = ctypes.c_void_p
    return function(*(one.encode() if isinstance(one, str) else ctypes.c_void_p(one) for one in arguments))


def read(path, where="", crs=""):
    call("GDALAllRegister")
    dataset = call("GDALOpenEx", path, 0, None, None, None)
    if band := dataset and call("GDALGetRasterBand", dataset, 1):
        call("GDALChecksumImage", band, 0, 0, 1, 1)
    if layer := dataset and call("GDALDatasetGetLayer", dataset, 0):
        call("OGR_L_SetAttributeFilter", layer, where or None)
        feature = call("OGR_L_GetNextFeature", layer)
        if crs:
            target = call("OSRNewSpatialReference", None)
            call("OSRSetFromUserInput", target, crs)
            call("OGR_G_TransformTo", call("OGR_F_GetGeometryRef", feature), target)


if __name__ == "__main__":
    read(*sys.argv[1:])
