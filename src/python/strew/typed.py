# Written by src/python/write_typed.py from the scene's JSON schema. Do not edit.
# fmt: off
# ruff: noqa: E501
"""The keys of a scene as TypedDicts, for an editor to complete and a type checker to check.

>>> scene: SceneDict = {"layers": [{"name": "trees", "zone": {"rect": [0, 0, 50, 50]}, "count": 100}]}

They are plain dicts when the program runs. Limits, and which keys go together, are checked only by strew itself.
"""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import Any, Literal, Protocol, TypeAlias, TypedDict

import numpy as np


class Array(Protocol):
    """An object of NumPy, pandas, GeoPandas or xarray."""

    def __array__(self) -> Any: ...


class Geometry(Protocol):
    """An object of Shapely, GeoPandas and their like."""

    @property
    def __geo_interface__(self) -> Any: ...


class Triangles(Protocol):
    """A trimesh Trimesh, or anything else with arrays of the shapes (n, 3) and (m, 3)."""

    @property
    def vertices(self) -> Any: ...
    @property
    def faces(self) -> Any: ...


class TrimeshScene(Protocol):
    """What trimesh makes of a file of several parts."""

    def dump(self) -> Any: ...


class Crs(Protocol):
    """A CRS of pyproj or rasterio."""

    def to_string(self) -> str: ...


Whole: TypeAlias = int | np.integer[Any]
Number: TypeAlias = float | np.floating[Any] | Whole
Flag: TypeAlias = bool | np.bool_
Text: TypeAlias = str | os.PathLike[str]
Name: TypeAlias = str | Number
Shapes: TypeAlias = Geometry | Sequence[Geometry]
Mesh: TypeAlias = Triangles | TrimeshScene


class SceneDict(TypedDict, total=False):
    strew: Whole
    """The format."""
    seed: Whole
    """With the scene, it fixes the result. Default 0."""
    units: Literal["m", "cm", "mm", "ft"]
    """Of all lengths. Default m."""
    crs: Name | Crs
    """The projected system that map files are brought to, such as EPSG:25832."""
    origin: Sequence[Number] | Array
    """[x, y, z] that exports are stored about. Default: 0, or a round point amid zones far from 0."""
    include: Text | Sequence[Text] | Array
    """Files whose entries come before this one's."""
    level_gap: Number
    """Objects whose grounds differ by more than this may be on different levels."""
    gap: Number
    """The least distance between any two objects that collide. Default 0."""
    retries: Whole
    """A scene that fails a required layer is drawn again up to so often."""
    surfaces: Mapping[Any, SurfaceDict | Mesh] | None
    """The ground, by name. Default: the plane z = 0."""
    obstacles: Mapping[Any, ObstacleDict | Array | Shapes | Mesh] | None
    """What stands in the way, by name."""
    zones: Mapping[Any, Region] | None
    """Regions, by name."""
    fields: Mapping[Any, Field] | None
    """Numbers that vary over the ground, by name."""
    assets: Mapping[Any, AssetDict | Mesh | None] | None
    """What is placed, by name."""
    layers: Sequence[LayerDict]
    """Placed in order. Earlier layers stand in the way of later ones."""


class SurfaceDict(TypedDict, total=False):
    plane: Number | Sequence[Sequence[Number] | Array] | Array
    """A height, or three points as [x, y, z] for a ramp."""
    zone: Region
    """The region that the plane covers. Default: everywhere."""
    heightmap: Text | Sequence[Text] | Array | Sequence[Array] | Sequence[Sequence[Number]]
    """A raster of heights, whose row 0 is north; or its tiles, as a list or a pattern with *."""
    extent: Sequence[Number] | Array
    """[xmin, ymin, xmax, ymax] that the raster covers, if it is not georeferenced."""
    band: Whole
    """The raster's band, from 1."""
    variable: Text
    """One of a file's several rasters, by name."""
    z: Sequence[Number] | Array
    """[low, high]: the heights of black and white, or of the floats 0 and 1."""
    interpolation: Literal["bilinear", "triangles"]
    """Between pixel centres. Default bilinear."""
    size: Sequence[Whole] | Array
    """[columns, rows] of an R16 or R32 file that is not square."""
    voids: Literal["keep", "fill"]
    """fill closes holes in the data. Default: keep."""
    mesh: Text | Mesh
    """A mesh file: floors, walls and ceilings."""
    navmesh: Text
    """A Menge nav mesh."""
    up: Literal["y", "z"]
    """The file's up axis. Default: as glTF, FBX and COLLADA state it, else z."""
    unit_scale: Number
    """Multiplies the file's coordinates. Default: as FBX and COLLADA state it, else 1."""
    yaw: Number
    """Degrees anticlockwise about the file's origin."""
    offset: Sequence[Number] | Array
    """[x, y, z], added to the mesh after unit_scale and yaw."""
    classes: ClassesDict
    """A raster that names kinds of ground."""
    nogo: Name | Sequence[Name] | Array
    """Classes, materials or groups that nothing may touch."""


class ShapeDict(TypedDict, total=False):
    rect: Sequence[Number] | Array
    """[xmin, ymin, xmax, ymax]."""
    circle: Sequence[Number] | Array
    """[x, y, radius]."""
    polygon: Sequence[Sequence[Number] | Array] | Array | Shapes
    """Its corners, in either winding."""
    line: Sequence[Sequence[Number] | Array] | Array | Shapes
    """The points of a line, which has round ends."""
    arc: Sequence[Number] | Array
    """[x, y, radius, from, to]: a line that runs anticlockwise, or clockwise if to is less."""
    points: Sequence[Sequence[Number] | Array] | Array | Shapes
    """Points, each grown by radius."""
    wkt: Text | Array | Shapes
    """One or more geometries as well-known text."""
    file: Text | Array | Shapes | Sequence[Sequence[Number]]
    """A map file that GDAL reads, a .wkt, a CSV with x and y, or an earlier run's folder."""
    holes: Sequence[Sequence[Sequence[Number] | Array] | Array] | Array
    """Rings cut out of the polygon."""
    layer: Name
    """The file's own layer, or a DXF file's drawing layer."""
    where: Text
    """An attribute filter in OGR SQL."""
    width: Number | SizeByAttributeDict
    """The full width of lines. Default 0."""
    radius: Number | SizeByAttributeDict
    """The radius of points. Default 0."""
    closed: Literal["area", "line"]
    """What closed lines are. Default: area for a DXF zone with no width, else line."""


class _SizeByAttributeDictNeeded(TypedDict):
    attribute: Name
    """The column of the file that gives each feature's."""


class SizeByAttributeDict(_SizeByAttributeDictNeeded, total=False):
    values: Mapping[Any, Number]
    """{text: number} translates the column."""
    default: Number
    """For a feature with no value. Default 0."""


class _ClassesDictNeeded(TypedDict):
    file: Text | Array | Shapes | Sequence[Sequence[Number]]
    """The raster."""
    names: Mapping[Any, Name] | None
    """From a pixel's value to a name, such as {7: water}."""


class ClassesDict(_ClassesDictNeeded, total=False):
    extent: Sequence[Number] | Array
    """[xmin, ymin, xmax, ymax] that the raster covers, if it is not georeferenced."""
    band: Whole
    """The raster's band, from 1."""
    variable: Text
    """One of a file's several rasters, by name."""


class ObstacleDict(TypedDict, total=False):
    rect: Sequence[Number] | Array
    """[xmin, ymin, xmax, ymax]."""
    circle: Sequence[Number] | Array
    """[x, y, radius]."""
    polygon: Sequence[Sequence[Number] | Array] | Array | Shapes
    """Its corners, in either winding."""
    line: Sequence[Sequence[Number] | Array] | Array | Shapes
    """The points of a line, which has round ends."""
    arc: Sequence[Number] | Array
    """[x, y, radius, from, to]: a line that runs anticlockwise, or clockwise if to is less."""
    points: Sequence[Sequence[Number] | Array] | Array | Shapes
    """Points, each grown by radius."""
    wkt: Text | Array | Shapes
    """One or more geometries as well-known text."""
    file: Text | Array | Shapes | Sequence[Sequence[Number]]
    """A map file that GDAL reads, a .wkt, a CSV with x and y, or an earlier run's folder."""
    holes: Sequence[Sequence[Sequence[Number] | Array] | Array] | Array
    """Rings cut out of the polygon."""
    layer: Name
    """The file's own layer, or a DXF file's drawing layer."""
    where: Text
    """An attribute filter in OGR SQL."""
    width: Number | SizeByAttributeDict
    """The full width of lines. Default 0."""
    radius: Number | SizeByAttributeDict
    """The radius of points. Default 0."""
    closed: Literal["area", "line"]
    """What closed lines are. Default: area for a DXF zone with no width, else line."""
    shapes: Region
    """A region, in place of one shape."""
    mesh: Text | Mesh
    """A mesh file, whose shadow from above is the obstacle."""
    up: Literal["y", "z"]
    """The file's up axis. Default: as glTF, FBX and COLLADA state it, else z."""
    unit_scale: Number
    """Multiplies the file's coordinates. Default: as FBX and COLLADA state it, else 1."""
    yaw: Number
    """Degrees anticlockwise about the file's origin."""
    offset: Sequence[Number] | Array
    """[x, y, z], added to the mesh after unit_scale and yaw."""
    pad: Number
    """No footprint comes this close. Default 0."""
    solid: Flag
    """false: it stops nothing, and is there for keep_away, within and regions."""
    tags: Name | Sequence[Name] | Array
    """Names that context reads, such as wall, road or water."""
    z: Sequence[Number] | Array
    """[low, high]: its absolute heights. Default: all heights, or a mesh's own."""


class FieldMapDict(TypedDict, total=False):
    field: Field
    """Another field, to which range, ramp and times apply."""
    file: Text | Array | Shapes | Sequence[Sequence[Number]]
    """A raster, whose own values are taken."""
    noise: Number
    """The wavelength of smooth noise that is even over 0 to 1."""
    terrain: Literal["altitude", "slope", "aspect"]
    """Of the floor. Aspect is the compass bearing downhill."""
    distance: Name
    """To this obstacle, zone or earlier layer. It needs a ramp."""
    edge: Region
    """To the outline of this zone or obstacle, from either side. It needs a ramp."""
    attribute: Name
    """This column of the feature under the point."""
    product: Sequence[Field] | Array
    """Of these fields. A bare list means the same."""
    sum: Sequence[Field] | Array
    """Of these fields."""
    min: Sequence[Field] | Array
    """The least of these fields."""
    max: Sequence[Field] | Array
    """The greatest of these fields."""
    extent: Sequence[Number] | Array
    """[xmin, ymin, xmax, ymax] that the raster covers, if it is not georeferenced."""
    band: Whole
    """The raster's band, from 1."""
    variable: Text
    """One of a file's several rasters, by name."""
    smooth: Flag
    """Bilinear between pixel centres. Default: the nearest pixel."""
    octaves: Whole
    """Layers of finer and fainter noise. Default 3."""
    seed: Whole
    """Mixed with the scene's seed. Default 0."""
    of: Region
    """The zone or obstacle whose features have the column."""
    values: Mapping[Any, Number | Text]
    """{text: number} translates the column."""
    range: Sequence[Number] | Array
    """The values that become 0 and 1. Others are clamped."""
    ramp: Mapping[Any, Number | Text] | Sequence[Sequence[Number | Text] | Array] | Array
    """{in: out}, or a list of pairs: linear between them, and level beyond."""
    times: Number | Text
    """Multiplies the result."""
    default: Number | Text
    """The result where the source has no value. Default 0."""


# A label, passed to exports. folder: the name of its mesh's folder.
_AssetDictClass = TypedDict("_AssetDictClass", {"class": "Name"}, total=False)


class AssetDict(_AssetDictClass, total=False):
    radius: Number
    """A round footprint about the pivot."""
    size: Sequence[Number] | Array
    """[x, y]: a rectangular footprint about the pivot."""
    semicircle: Number
    """The radius of a footprint with its flat side on the x axis, which bulges to +y."""
    polygon: Sequence[Sequence[Number] | Array] | Array | Shapes
    """A footprint: the convex hull of these points."""
    mesh: Text | Mesh
    """A mesh file, which gives the footprint and heights unless they are stated. With *, a set of them."""
    z: Sequence[Number] | Array
    """[bottom, top] about the pivot."""
    height: Number
    """From the pivot up, or from the bottom of its mesh."""
    rotate: Sequence[Number] | Array
    """[x, y, z] in degrees: lays it down first."""
    seats: Literal["round", "rect", "semi", "main_table"] | SeatsDict
    """Makes it a table."""
    model: Name
    """An engine's name for it, passed to exports."""
    up: Literal["y", "z"]
    """The file's up axis. Default: as glTF, FBX and COLLADA state it, else z."""
    unit_scale: Number
    """Multiplies the file's coordinates. Default: as FBX and COLLADA state it, else 1."""
    pivot: Literal["origin", "base", "center"]
    """The file's origin (default), or the middle of its bounds or of their base."""
    fit: Number
    """Scales the mesh so that the longest side of its bounds is this."""
    front: Literal["x", "y", "-x", "-y"]
    """The file's front, after up. Default x."""
    settings: Mapping[Any, Name] | None
    """{name: value}: a simulator's settings for it, such as speed, passed to exports."""


class _SeatsDictNeeded(TypedDict):
    style: Literal["round", "rect", "semi", "main_table"]
    """Where the seats go."""


class SeatsDict(_SeatsDictNeeded, total=False):
    pitch: Number
    """The length of edge for each seat. Default 60 cm."""
    count: Whole
    """So many seats, whatever the pitch."""
    depth: Number
    """The room for the chairs. Default 50 cm."""


class _LayerDictNeeded(TypedDict):
    name: Name
    """It keys the layer's random numbers, so renaming a layer moves it."""


class LayerDict(_LayerDictNeeded, total=False):
    zone: Region
    """The region that pivots are drawn in. Default: the whole of the ground, if that is bounded."""
    exclude: Region
    """A region that no footprint enters."""
    contain: Literal["footprint", "pivot"]
    """What must lie in the zone. Default footprint."""
    margin: Number
    """Extra distance from the edges of the zone and the surface."""
    assets: Name | Sequence[Name] | Array | Mapping[Any, Number | Text | Sequence[Field] | Array | SpeciesDict]
    """A name, a list, or {name: weight or species}. Leave it out for bare points."""
    count: Whole | Sequence[Whole] | Array | CountByAttributeDict
    """So many, or [min, max]; with around or on_top_of, for each parent. {attribute, of}: so many in each feature."""
    per_zone: Flag
    """The count is for each region that zone lists."""
    density: Field
    """Objects per square unit of legal ground: a field, a number, or one such as 600/ha, 5/m2 or 2/km2."""
    fill: Flag
    """As many as the attempts find room for."""
    spacing: Number | Text | SpacingDict | FieldMapDict
    """The least distance between the layer's objects."""
    collision: Literal["bounds", "disabled", "mesh"]
    """bounds (default): overlaps no footprint of any such layer. mesh: by true shapes. disabled: takes no part."""
    keep_away: Mapping[Any, Number | MeasuredDict] | None
    """{name: distance}: at least so far from an obstacle, zone or earlier layer."""
    within: Mapping[Any, Number | MeasuredDict] | None
    """{name: distance}: at most so far from an obstacle, zone or earlier layer."""
    yaw: Number | Sequence[Number] | Array | YawDict
    """Degrees anticlockwise from +x, [min, max] or {step, range}."""
    scale: Number | Sequence[Number] | Array | ScaleDict
    """A factor, [min, max] or {range, by}. Default 1."""
    attempts: Whole
    """Tries for each object."""
    relax: Number
    """The share of spacing and keep_away that an unplaced object may give up."""
    required: Flag
    """Any refusal here fails the run, or drops the scene from a batch."""
    surface: Name | Sequence[Name] | Array
    """A surface, surface/group, or a list of them. Default: every surface."""
    hints: HintsDict | Mapping[Any, Name] | None
    """Text that the surfaces read."""
    grounding: Literal["bounds_bottom", "pivot"]
    """What stands on the ground. Default bounds_bottom."""
    align: Number
    """From 0, upright, to 1, along the ground's normal."""
    embed: Flag
    """Sink until no part of the base hangs in the air."""
    max_gap: Number
    """Refuse where part of the base would hang higher than this."""
    max_sink: Number
    """Refuse where the ground would rise into the base by more than this."""
    slope: Sequence[Number] | Array
    """[min, max] of the ground, in degrees: up to 90, or with on_faces 180."""
    altitude: Sequence[Number] | Array
    """[min, max] of the ground's height."""
    headroom: Number
    """The free height needed above. Default: the asset's."""
    mask: Field
    """A field from 0 to 1 that thins a density or a fill, and weights a count."""
    context: ContextDict | None
    """Tags each object by its surroundings, and filters by them."""
    reach: ReachDict
    """Only where the object could walk to a layer or a region."""
    around: AroundDict
    """Groups about each placement of an earlier layer."""
    total: Whole
    """Exactly so many, shared among the parents: equally, or each within count."""
    on_top_of: Name
    """The earlier layer on whose top faces these stand."""
    at: Text | Sequence[Sequence[Number] | Array] | Array | PointFileDict | Shapes
    """[[x, y], ...], a CSV with x and y, or a map file of points."""
    grid: GridDict
    """A rectangular lattice."""
    hex: HexDict
    """The legal points of a hexagonal lattice in the zone."""
    along: AlongDict
    """On lines or outlines."""
    jitter: Number
    """With at, grid, hex or along: each attempt is drawn within this radius."""
    arrange: Literal["random", "packed"]
    """packed, with count: reach densities past random packing's limit."""
    face: Sequence[Number] | Array | Name | Shapes
    """A point, an obstacle, a zone or an earlier layer that yaw turns to."""
    on_seats_of: Name | Sequence[Name] | Array
    """One on each seat of these earlier layers' tables."""
    occupants: Text | OccupantsDict | Array
    """A CSV of who sits there, or {file, columns, declined}."""
    lean: Number | Sequence[Number] | Array
    """Degrees in a random direction, after align: a number, or [min, max]."""
    sink: Number | Sequence[Number] | Array
    """How far below the ground: a number, or [min, max]."""
    attributes: Mapping[Any, Sequence[Number] | Array | Field] | None
    """{name: [min, max] or a field}: further columns of the rows."""
    pinned: Flag
    """Existing scenery, which is only grounded. Later layers keep clear of it."""
    rest: Literal["upright", "stable"]
    """upright (default), or stable: in any way that it could lie when dropped."""
    lift: Number | Sequence[Number] | Array
    """Its lowest point floats so high over its floor: a number, or [min, max]."""
    tumble: Flag
    """At any rotation, evenly."""
    on_faces: Name | Sequence[Name] | Array
    """A mesh surface, surface/group, or a list: on its faces at any angle, along their normals."""
    balance: Literal["none", "class"]
    """class: each class of its assets equally often."""
    unique: Flag
    """No asset twice among the scene's layers that say so."""


class SpeciesDict(TypedDict, total=False):
    weight: Field
    """Its share among the assets that may stand at a place: a number or a field. Default 1."""
    mask: Field
    """A field from 0 to 1 that thins only this asset."""
    spacing: Number | Text | SpacingDict | FieldMapDict
    """In place of the layer's."""
    scale: Number | Sequence[Number] | Array | ScaleDict
    """In place of the layer's."""
    yaw: Number | Sequence[Number] | Array | YawDict
    """In place of the layer's."""
    slope: Sequence[Number] | Array
    """As well as the layer's."""
    altitude: Sequence[Number] | Array
    """As well as the layer's."""
    keep_away: Mapping[Any, Number | MeasuredDict] | None
    """As well as the layer's."""
    within: Mapping[Any, Number | MeasuredDict] | None
    """As well as the layer's."""
    context: ContextDict | None
    """As well as the layer's."""
    align: Number
    """In place of the layer's."""
    embed: Flag
    """In place of the layer's."""
    lean: Number | Sequence[Number] | Array
    """In place of the layer's."""
    sink: Number | Sequence[Number] | Array
    """In place of the layer's."""


class _SpacingDictNeeded(TypedDict):
    distance: Field
    """A number or a field. A pair keeps the mean of its two."""


class SpacingDict(_SpacingDictNeeded, total=False):
    mode: Literal["center", "footprint"]
    """center: from the pivot. footprint: from the footprint's edge."""


class ScaleDict(TypedDict, total=False):
    range: Number | Sequence[Number] | Array
    """A factor, or [min, max]. Default 1."""
    by: Field
    """A field that multiplies the drawn scale."""


class _YawDictNeeded(TypedDict):
    step: Number
    """Whole steps of so many degrees, from the range's min."""


class YawDict(_YawDictNeeded, total=False):
    range: Sequence[Number] | Array
    """[min, max]. Default: a full turn from 0."""


class _MeasuredDictNeeded(TypedDict):
    distance: Number
    """In the scene's units."""


class MeasuredDict(_MeasuredDictNeeded, total=False):
    mode: Literal["center", "footprint"]
    """center: from the pivot. footprint: from the footprint's edge."""


class ContextDict(TypedDict, total=False):
    radius: Number
    """From the pivot: 0.5 to 25 m, in the scene's units. Default 5 m."""
    require: Literal["near_wall", "near_road", "near_corner", "near_water", "elevated", "open_field"] | Sequence[Literal["near_wall", "near_road", "near_corner", "near_water", "elevated", "open_field"]] | Array
    """Tags that it must have."""
    avoid: Literal["near_wall", "near_road", "near_corner", "near_water", "elevated", "open_field"] | Sequence[Literal["near_wall", "near_road", "near_corner", "near_water", "elevated", "open_field"]] | Array
    """Tags that it must not have."""
    elevation: Number
    """How far the ground about it must lie below, for elevated. Default 1 m."""


class _CountByAttributeDictNeeded(TypedDict):
    attribute: Name
    """The column that gives each feature's count."""
    of: Region
    """The zone or obstacle whose features have the column."""


class CountByAttributeDict(_CountByAttributeDictNeeded, total=False):
    values: Mapping[Any, Number]
    """{text: number} translates the column."""
    times: Number
    """Multiplies each count, which is then rounded."""
    default: Whole
    """For a feature with no value. Default 0."""


class HintsDict(TypedDict, total=False):
    level: Text | Whole
    """highest (default), lowest, all, or numbers from 1 at the bottom, such as \"2\" or \"1-3\"."""
    nav_mesh: Name
    """Only these groups, split by commas. A final * falls back to the highest."""


class _ReachDictNeeded(TypedDict):
    to: Region
    """An earlier layer, or a region."""


class ReachDict(_ReachDictNeeded, total=False):
    step: Number
    """The highest step on the way. Default 0.2 m; 0 is step-free."""
    width: Number
    """Of the body that walks. Default: the object's own."""
    slope: Number
    """The steepest ground on the way, in degrees. Default 45."""


class _AroundDictNeeded(TypedDict):
    layer: Name
    """The parents' layer."""
    radius: Number | Sequence[Number] | Array
    """From the parent's pivot, or [min, max]."""


class AroundDict(_AroundDictNeeded, total=False):
    angle: Sequence[Number] | Array
    """[from, to] in degrees, anticlockwise from the parent's front."""
    in_sight: Flag
    """No wall or solid obstacle between a child and its parent."""


class _PointFileDictNeeded(TypedDict):
    file: Text | Array | Shapes | Sequence[Sequence[Number]]
    """A map file of points."""


class PointFileDict(_PointFileDictNeeded, total=False):
    layer: Name
    """The file's own layer, or a DXF file's drawing layer."""
    where: Text
    """An attribute filter in OGR SQL."""


class _GridDictNeeded(TypedDict):
    step: Number | Sequence[Number] | Array
    """[dx, dy], or one number for both."""


class GridDict(_GridDictNeeded, total=False):
    origin: Sequence[Number] | Array
    """The first point. Default [0, 0]."""
    shape: Sequence[Whole] | Array
    """[nx, ny] points. Default: its legal points in the zone."""
    rotation: Number | Literal["longest_edge"]
    """Degrees anticlockwise about the origin. longest_edge turns it for each polygon of the zone."""


class _HexDictNeeded(TypedDict):
    pitch: Number
    """The distance between neighbours."""


class HexDict(_HexDictNeeded, total=False):
    origin: Sequence[Number] | Array
    """One of its points. Default [0, 0]."""
    rotation: Number | Literal["longest_edge"]
    """Degrees anticlockwise about the origin. longest_edge turns it for each polygon of the zone."""


class _AlongDictNeeded(TypedDict):
    of: Region
    """The region on whose lines and outlines the objects stand."""


class AlongDict(_AlongDictNeeded, total=False):
    every: Number | Sequence[Number] | Array
    """A point so often, or [min, max]. Without it, the layer's count is drawn by length."""
    side: Literal["center", "left", "right", "both", "inside", "outside"]
    """Default: center, or both with offset or gap."""
    offset: Number
    """From the shape's edge to the pivot."""
    gap: Number
    """From the shape's edge to the footprint."""
    rows: RowsDict
    """Parallel rows."""
    turn: Literal["forward", "toward", "away"]
    """Where the objects face. Default forward."""


class RowsDict(TypedDict):
    count: Whole
    """All rows, the first included."""
    step: Number
    """From one row to the next, outwards."""


class _OccupantsDictNeeded(TypedDict):
    file: Text | Array | Shapes | Sequence[Sequence[Number]]
    """The guest list, a CSV file."""


class OccupantsDict(_OccupantsDictNeeded, total=False):
    columns: GuestColumnsDict
    """The list's own names for its columns."""
    declined: Name | Sequence[Name] | Array
    """The list's own words for a guest who is not coming."""
    accepted: Name | Sequence[Name] | Array
    """The list's own words for a guest who is coming."""


class GuestColumnsDict(TypedDict, total=False):
    id: Name
    """The column that tells the guests apart."""
    name: Name
    """The column of names to show."""
    group: Name
    """The column of groups, which sit together where they can."""
    link: Name
    """The column of links, whose guests sit side by side."""
    avoid: Name
    """The column of the guests to keep from each one's table."""
    status: Name
    """The column of replies."""
    table: Name
    """The column that pins a guest to a table."""
    seat: Name
    """The column that pins a guest to a seat of that table."""
    asset: Name
    """The column of each guest's own asset, such as a wheelchair."""


Region: TypeAlias = Name | ShapeDict | Sequence["Region"] | Array | Shapes
Field: TypeAlias = Number | Text | FieldMapDict | Sequence["Field"] | Array | Sequence[Sequence[Number]]
