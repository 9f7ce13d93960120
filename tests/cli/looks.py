"""What a viewer would draw of each 3D export's meshes, with z up and in metres,."""

import io
import re
from dataclasses import dataclass

import numpy as np
import pygltflib
from PIL import Image
from pxr import Usd, UsdGeom, UsdShade
from readers import godot_sections, values_of

Z_UP = np.array([[1, 0, 0], [0, 0, 1], [0, -1, 0]])  # For rows of y-up vectors.


@dataclass
class Surface:
    """Arrays have a row for each triangle, with its corners anticlockwise. v runs down the image."""

    owner: str
    corners: np.ndarray
    normals: np.ndarray | None
    uv: np.ndarray | None
    tints: np.ndarray | None
    colour: np.ndarray  # Linear.
    image: np.ndarray | None
    cutoff: float | None
    two_sided: bool

    def texels(self):
        """At the middle of each triangle."""
        columns, rows = (self.uv.mean(1) % 1 * self.image.shape[1::-1]).astype(int).T
        return self.image[rows, columns]

    def vector_areas(self):
        return np.cross(self.corners[:, 1] - self.corners[:, 0], self.corners[:, 2] - self.corners[:, 0]) / 2


def pixels_in(file):
    return np.array(Image.open(file).convert("RGBA"))


def image_of(gltf, info):
    view = gltf.bufferViews[gltf.images[gltf.textures[info["index"]].source].bufferView]
    return pixels_in(io.BytesIO(gltf.binary_blob()[view.byteOffset : view.byteOffset + view.byteLength]))


def transformed(uv, offset=(0, 0), rotation=0, scale=(1, 1), **_):
    """As KHR_texture_transform says."""
    cos, sin = np.cos(rotation), np.sin(rotation)
    return (uv * scale) @ np.array([[cos, -sin], [sin, cos]]) + offset


def in_glb(path):
    gltf = pygltflib.GLTF2.load(path)
    for mesh in gltf.meshes:
        for primitive in mesh.primitives:
            faces = values_of(gltf, primitive.indices).reshape(-1, 3)
            indices = [getattr(primitive.attributes, name) for name in ("POSITION", "NORMAL", "TEXCOORD_0", "COLOR_0")]
            points, normals, uv, tints = (None if i is None else values_of(gltf, i)[faces][..., :3] for i in indices)
            material = gltf.materials[primitive.material]
            info = material.pbrMetallicRoughness.baseColorTexture
            yield Surface(
                mesh.name,
                points @ Z_UP,
                None if normals is None else normals @ Z_UP,
                transformed(uv, **info.extensions.get("KHR_texture_transform", {})) if info else uv,
                tints,
                np.array(material.pbrMetallicRoughness.baseColorFactor[:3]),
                image_of(gltf, vars(info)) if info else None,
                (material.alphaCutoff or 0.5) if material.alphaMode == "MASK" else None,
                material.doubleSided,
            )


def in_usda(path):
    stage = Usd.Stage.Open(str(path))
    stage.Reload()
    for mesh in filter(None, map(UsdGeom.Mesh, stage.Traverse())):
        faces = np.reshape(mesh.GetFaceVertexIndicesAttr().Get(), (-1, 3))
        shader = UsdShade.MaterialBindingAPI(mesh).ComputeBoundMaterial()[0].ComputeSurfaceSource()[0]
        assert shader.GetIdAttr().Get() == "UsdPreviewSurface"
        colour, image, tints, primvar = shader.GetInput("diffuseColor").Get(), None, None, "st"
        if colour is None:
            source = UsdShade.Shader(shader.GetInput("diffuseColor").GetConnectedSource()[0])
            colour = source.GetInput("scale").Get() if source.GetInput("scale") else [1, 1, 1]
            if source.GetInput("file"):
                assert source.GetInput("file").Get().path.startswith(".")
                image = pixels_in(source.GetInput("file").Get().resolvedPath)
                primvar = source.GetInput("st").GetConnectedSource()[0].GetInput("varname").Get()
            else:
                tints = np.array(UsdGeom.PrimvarsAPI(mesh).GetPrimvar(source.GetInput("varname").Get()).Get())[faces]
        st, normals = UsdGeom.PrimvarsAPI(mesh).GetPrimvar(primvar), mesh.GetNormalsAttr().Get()
        yield Surface(
            mesh.GetPrim().GetParent().GetName(),
            np.array(mesh.GetPointsAttr().Get())[faces] * UsdGeom.GetStageMetersPerUnit(stage),
            np.array(normals)[faces] if normals else None,
            np.array(st.Get())[faces] * [1, -1] + [0, 1] if st else None,
            tints,
            np.array(colour)[:3],
            image,
            shader.GetInput("opacityThreshold").Get() if shader.GetInput("opacityThreshold") else None,
            mesh.GetDoubleSidedAttr().Get(),
        )


def linear(srgb):
    return np.where(np.array(srgb) <= 0.04045, np.array(srgb) / 12.92, ((np.array(srgb) + 0.055) / 1.055) ** 2.4)


def unfolded(packed):
    x, y = packed.T / 65535 * 2 - 1
    z = 1 - abs(x) - abs(y)
    ways = np.stack([x + np.copysign(np.minimum(z, 0), -x), y + np.copysign(np.minimum(z, 0), -y), z], 1)
    return ways / np.linalg.norm(ways, axis=1, keepdims=True)


def in_godot(path):
    sections = godot_sections(path.parent, path.name)
    resources = {section["id"]: section for section in sections if "id" in section}
    names = {section["mesh"][0]: section["name"] for section in sections if section.get("type") == "MeshInstance3D"}
    for mesh in (section for section in sections if "_surfaces" in section):
        for surface in mesh["_surfaces"]:
            count, data, material = (
                surface["vertex_count"],
                bytes(surface["vertex_data"]),
                resources[surface["material"][0]],
            )
            indices = np.frombuffer(bytes(surface.get("index_data", [])), "<u2" if count <= 1 << 16 else "<u4")
            faces = (indices if len(indices) else np.arange(count)).reshape(-1, 3)[:, ::-1]
            fields = [
                field for bit, field in [(8, ("tint", "u1", 4)), (16, ("uv", "<f4", 2))] if surface["format"] & bit
            ]
            attributes = np.frombuffer(bytes(surface["attribute_data"]), fields)[faces] if fields else None
            texture = material.get("albedo_texture")
            yield Surface(
                names.get(mesh["id"], re.sub("^mesh_", "", mesh["id"])),
                np.frombuffer(data, "<f4", 3 * count).reshape(-1, 3)[faces] @ Z_UP,
                unfolded(np.frombuffer(data, "<u2", offset=12 * count).reshape(-1, 4)[:, :2])[faces] @ Z_UP,
                attributes["uv"] if surface["format"] & 16 else None,
                attributes["tint"][..., :3] / 255 if material.get("vertex_color_use_as_albedo") else None,
                linear(material["albedo_color"][:3]),
                pixels_in(path.parent / resources[texture[0]]["path"]) if texture else None,
                material.get("alpha_scissor_threshold"),
                material.get("cull_mode") == 2,
            )


FILES = {
    "glb": (".glb", in_glb),
    "glb-nodes": (".nodes.glb", in_glb),
    "usda": (".usda", in_usda),
    "godot": (".tscn", in_godot),
}


def surfaces_in(folder, name, stem="placements"):
    ending, read = FILES[name]
    return list(read(folder / f"{stem}{ending}"))
