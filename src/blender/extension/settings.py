# Blender declares properties by calls in annotations.
# mypy: disable-error-code="valid-type, misc"
"""What the panel edits. It is stored in the .blend file, as `scene.strew`."""

import math
from typing import Any

import bpy
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    FloatVectorProperty,
    IntProperty,
    IntVectorProperty,
    PointerProperty,
    StringProperty,
)
from bpy.types import Collection, Object, PropertyGroup

CURVE_TYPES = ("CURVE", "CURVES")
# From 4.5, a path must say that it may start with //.
_RELATIVE_PATH = {"PATH_SUPPORTS_BLEND_RELATIVE"} if bpy.app.version >= (4, 5) else set()


def _length(name: str, description: str, default: float = 0, least: float = 0) -> Any:
    return FloatProperty(name=name, description=description, default=default, min=least, subtype="DISTANCE")


def _share(name: str, description: str, default: float = 0) -> Any:
    return FloatProperty(name=name, description=description, default=default, min=0, max=1, subtype="FACTOR")


def _curve(name: str, description: str) -> Any:
    return PointerProperty(type=Object, name=name, description=description, poll=lambda _, it: it.type in CURVE_TYPES)


class StrewGround(PropertyGroup):
    object: PointerProperty(type=Object, name="Object", description="An object to stand on")


class StrewObstacle(PropertyGroup):
    object: PointerProperty(type=Object, name="Object", description="An object to keep clear of, with its children")
    pad: _length("Pad", "A further distance to keep from it")


class StrewCurve(PropertyGroup):
    object: _curve("Curve", "A curve to keep clear of")
    role: EnumProperty(
        name="Role",
        items=[
            ("PATH", "Path", "Keep a strip along the curve clear"),
            ("CLEARING", "Clearing", "Keep the inside of the closed curve clear"),
        ],
    )
    width: _length("Width", "The full width of the strip", 4)


class StrewLayer(PropertyGroup):
    enabled: BoolProperty(name="Enabled", description="Place this layer", default=True)
    assets: PointerProperty(
        type=Collection, name="Assets", description="Each of its objects and child collections is one asset"
    )
    amount: EnumProperty(
        name="Amount",
        items=[
            ("DENSITY", "Density", "So many for each square metre"),
            ("COUNT", "Count", "So many in all"),
            ("FILL", "Fill", "As many as there is room for"),
            ("ALONG", "Along", "At even steps along a curve"),
        ],
    )
    density: FloatProperty(
        name="Density", description="Objects for each square metre", default=0.02, min=0, step=1, precision=4
    )
    count: IntProperty(name="Count", description="The number of objects", default=100, min=0)
    area: _curve("Area", "A closed curve to stay inside. Without one, the whole ground is used")
    line: _curve("Curve", "The curve to follow")
    every: _length("Every", "The distance from one object to the next", 5)
    side: EnumProperty(
        name="Side",
        items=[
            ("center", "Center", "On the curve"),
            ("left", "Left", "To the left, as seen along the curve"),
            ("right", "Right", "To the right, as seen along the curve"),
            ("both", "Both", "On both sides"),
        ],
    )
    offset: _length("Offset", "The distance from the curve to each object's origin", 3)
    spacing: _length("Spacing", "The least distance between the origins of the layer's objects")
    radius: _length("Footprint", "The radius that each object keeps clear, such as a trunk's. At 0 it is its outline")
    collide: BoolProperty(name="Collide", description="Keep clear of other scattered objects", default=True)
    attempts: IntProperty(
        name="Attempts", description="The tries for each object. At 0 strew chooses", min=0, max=1_000_000
    )

    slope: FloatVectorProperty(
        name="Slope",
        description="The least and the greatest slope of the ground",
        size=2,
        default=(0, math.pi / 2),
        min=0,
        max=math.pi / 2,
        unit="ROTATION",
        step=100,
    )
    use_altitude: BoolProperty(name="Limit Altitude", description="Keep to ground between two heights")
    altitude: FloatVectorProperty(
        name="Altitude", description="The lowest and the highest ground", size=2, default=(0, 100), unit="LENGTH"
    )
    noise: _share("Noise", "The share of the ground that noise leaves bare")
    noise_size: _length("Size", "The distance from one patch of the noise to the next", 30, least=0.001)
    noise_fade: _share("Fade", "How gradually the objects thin out towards a bare patch", 0.2)
    noise_seed: IntProperty(name="Noise Seed", description="Layers with one size and seed share their patches", min=0)

    scale: FloatVectorProperty(
        name="Scale", description="The least and the greatest scale", size=2, default=(1, 1), min=0.001
    )
    turn: BoolProperty(name="Random Turn", description="Turn each object at random about the vertical", default=True)
    align: _share("Align", "How far objects tilt with the ground: 0 is upright")
    lean: FloatProperty(
        name="Lean", description="The greatest random tilt", min=0, max=math.pi / 3, subtype="ANGLE", step=100
    )
    grounding: EnumProperty(
        name="Stand On",
        items=[
            ("pivot", "Origin", "Set each object's origin on the ground"),
            ("bounds_bottom", "Bottom", "Set each object's lowest point on the ground"),
        ],
    )
    embed: BoolProperty(name="Embed", description="Sink each object until no part of its footprint hangs in the air")


class StrewResult(PropertyGroup):
    """Named after its layer. A copy that the user makes of the object is not listed, and so is never replaced."""

    object: PointerProperty(type=Object)


class StrewMessage(PropertyGroup):
    level: StringProperty()  # As in Operator.report.
    text: StringProperty()


class StrewSettings(PropertyGroup):
    source: EnumProperty(
        name="Source",
        items=[("PANEL", "Panel", "Place by the settings below"), ("FILE", "Scene File", "Place a strew scene file")],
    )
    seed: IntProperty(name="Seed", description="Each seed gives another layout", min=0)
    ground: CollectionProperty(type=StrewGround)
    curves: CollectionProperty(type=StrewCurve)
    obstacles: CollectionProperty(type=StrewObstacle)
    layers: CollectionProperty(type=StrewLayer)
    active_layer: IntProperty(name="Active Layer", min=0)

    file: StringProperty(name="File", description="A strew scene", subtype="FILE_PATH", options=_RELATIVE_PATH)
    file_assets: PointerProperty(
        type=Collection, name="Assets", description="Where to look for the assets by name. The default is everywhere"
    )
    use_seed: BoolProperty(name="Own Seed", description="Use this seed in place of the file's")
    use_origin: BoolProperty(name="Own Origin", description="Use this origin in place of the file's")
    origin: IntVectorProperty(
        name="Origin", description="The point of the scene, in its units, that goes to Blender's origin", subtype="XYZ"
    )

    results: CollectionProperty(type=StrewResult)
    result_collection: PointerProperty(type=Collection)
    messages: CollectionProperty(type=StrewMessage)


CLASSES = (StrewGround, StrewObstacle, StrewCurve, StrewLayer, StrewResult, StrewMessage, StrewSettings)


def attach() -> None:
    bpy.types.Scene.strew = PointerProperty(type=StrewSettings)
    for kind in (Object, Collection):
        kind.strew_weight = FloatProperty(
            name="Weight", description="This asset's share of a layer, against the others'", default=1, min=0
        )


def detach() -> None:
    del bpy.types.Scene.strew, Object.strew_weight, Collection.strew_weight
