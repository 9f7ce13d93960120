"""Writes glTF by its specification, with meshoptimizer's and Draco's own encoders."""

import base64
import ctypes
import ctypes.util
import json
import struct

import DracoPy
import numpy as np

COMPONENTS = {"int8": 5120, "uint8": 5121, "int16": 5122, "uint16": 5123, "uint32": 5125, "float32": 5126}
SHAPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}


class Gltf:
    def __init__(self):
        self.root = {"asset": {"version": "2.0"}}
        self.data = b""

    def add(self, kind, item):
        self.root.setdefault(kind, []).append(item)
        return len(self.root[kind]) - 1

    def require(self, name):
        self.root["extensionsUsed"] = self.root["extensionsRequired"] = [*self.root.get("extensionsUsed", []), name]

    def part(self, content):
        start = len(self.data)
        self.data += content + bytes(-len(content) % 4)
        return {"buffer": 0, "byteOffset": start, "byteLength": len(content)}

    def described(self, values, **keys):
        shape = SHAPES[values.size // len(values)]
        return {"componentType": COMPONENTS[values.dtype.name], "count": len(values), "type": shape, **keys}

    def accessor(self, values, kind="float32", padding=0, **keys):
        """`padding` is components of rubbish after each element."""
        values = np.asarray(values).astype(kind)
        padded = np.pad(values.reshape(len(values), -1), [(0, 0), (0, padding)], constant_values=77)
        view = self.part(padded.tobytes()) | ({"byteStride": padded[0].nbytes} if padding else {})
        return self.add("accessors", self.described(values, bufferView=self.add("bufferViews", view), **keys))

    def sparse_accessor(self, count, places, values):
        indices = {"bufferView": self.add("bufferViews", self.part(np.uint16(places).tobytes())), "componentType": 5123}
        changed = {"bufferView": self.add("bufferViews", self.part(np.float32(values).tobytes()))}
        sparse = {"count": len(places), "indices": indices, "values": changed}
        return self.add("accessors", self.described(np.zeros((count, 3), "float32"), sparse=sparse))

    def meshopt_accessor(self, values, mode, exponential=False):
        library = ctypes.CDLL(ctypes.util.find_library("meshoptimizer"))
        values = np.ascontiguousarray(values, "float32" if mode == "ATTRIBUTES" else "uint32")
        stored = values
        if exponential:
            stored = (np.round(values * 2**12).astype("int32") & 0xFFFFFF).astype("uint32") | np.uint32(244 << 24)
        name = {"ATTRIBUTES": "VertexBuffer", "TRIANGLES": "IndexBuffer", "INDICES": "IndexSequence"}[mode]
        encode, packed = getattr(library, f"meshopt_encode{name}"), ctypes.create_string_buffer(1 << 20)
        encode.argtypes = [ctypes.c_void_p, ctypes.c_size_t, ctypes.c_void_p, ctypes.c_size_t, ctypes.c_size_t]
        size = encode(packed, len(packed), stored.ctypes.data, len(values), values[0].nbytes)
        extension = self.part(packed.raw[:size]) | {"byteStride": values[0].nbytes, "count": len(values), "mode": mode}
        extension["filter"] = "EXPONENTIAL" if exponential else "NONE"
        view = {"buffer": 1, "byteLength": values.nbytes, "extensions": {"EXT_meshopt_compression": extension}}
        self.require("EXT_meshopt_compression")
        return self.add("accessors", self.described(values, bufferView=self.add("bufferViews", view)))

    def draco_primitive(self, vertices, faces):
        view = self.add("bufferViews", self.part(DracoPy.encode(vertices, faces, quantization_bits=20)))
        self.require("KHR_draco_mesh_compression")
        return {
            "attributes": {"POSITION": self.add("accessors", self.described(np.float32(vertices)))},
            "indices": self.add("accessors", self.described(np.uint32(faces).ravel())),
            "extensions": {"KHR_draco_mesh_compression": {"bufferView": view, "attributes": {"POSITION": 0}}},
        }

    def primitive(self, vertices, faces, **attributes):
        attributes.setdefault("POSITION", self.accessor(vertices))
        return {"attributes": attributes, "indices": self.accessor(np.ravel(faces), "uint16")}

    def node(self, primitive, weights=None, **keys):
        mesh = {"primitives": [primitive]} | ({"weights": weights} if weights else {})
        return self.add("nodes", {"mesh": self.add("meshes", mesh), **keys})

    def text(self, roots, **buffer):
        fallback = {"byteLength": 1 << 20, "extensions": {"EXT_meshopt_compression": {"fallback": True}}}
        buffers = [{"byteLength": len(self.data), **buffer}, fallback]
        return json.dumps(self.root | {"scenes": [{"nodes": roots}], "buffers": buffers})

    def embedded(self, roots):
        return self.text(roots, uri="data:application/gltf-buffer;base64," + base64.b64encode(self.data).decode())

    def binary(self, roots, padded=True):
        text = self.text(roots).encode()
        text += b" " * ((0 if padded else 1) - len(text) % 4 + 4)
        chunks = (
            struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(self.data), b"BIN") + self.data
        )
        return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks
