# mypy: disable-error-code="misc"
"""The Strew tab of the 3D viewport's sidebar."""

import textwrap
from collections.abc import Iterator
from typing import Any

from bpy.types import Panel, UIList

from . import assets, operators

_ICONS = {"INFO": "INFO", "WARNING": "ERROR", "ERROR": "CANCEL"}
_PIXELS_PER_LETTER = 6
_MARGIN_PIXELS = 70


def _section(layout: Any, title: str, is_closed: bool = False) -> Any | None:
    """The body of a folding section, unless it is folded."""
    header, body = layout.panel(f"strew_{title}", default_closed=is_closed)
    header.label(text=title)
    return body


def _optional(layout: Any, owner: Any, name: str) -> None:
    """A property that counts only if `use_NAME` is ticked."""
    layout.prop(owner, f"use_{name}")
    if getattr(owner, f"use_{name}"):
        layout.prop(owner, name)


def _remove_button(layout: Any, list_name: str, index: int, icon: str) -> None:
    button = layout.operator("strew.remove", text="", icon=icon)
    button.of, button.index = list_name, index


def _entries(layout: Any, settings: Any, list_name: str) -> Iterator[tuple[Any, Any]]:
    """Draws a list of objects, and yields each entry with a place for its further settings."""
    if body := _section(layout, list_name.title()):
        for index, entry in enumerate(getattr(settings, list_name)):
            column = body.column(align=True)
            row = column.row(align=True)
            row.prop(entry, "object", text="")
            _remove_button(row, list_name, index, "REMOVE")
            yield entry, column
        body.operator("strew.add_selected", icon="ADD").to = list_name


def _draw_amount(layout: Any, layer: Any) -> None:
    layout.prop(layer, "assets")
    layout.prop(layer, "amount")
    names = {
        "DENSITY": ["density", "attempts", "area"],
        "COUNT": ["count", "attempts", "area"],
        "FILL": ["attempts", "area"],
        "ALONG": ["line", "every", "side"] + ([] if layer.side == "center" else ["offset"]),
    }
    for name in (*names[layer.amount], "spacing", "radius", "collide"):
        layout.prop(layer, name)


def _draw_layer(layout: Any, layer: Any) -> None:
    is_scattered = layer.amount != "ALONG"
    _draw_amount(layout.column(), layer)
    if body := _section(layout, "Where"):
        body.prop(layer, "slope")
        _optional(body, layer, "altitude")
        if is_scattered:
            body.prop(layer, "noise")
            column = body.column(align=True)
            column.active = layer.noise > 0
            for name in ("noise_size", "noise_fade", "noise_seed"):
                column.prop(layer, name)
    if body := _section(layout, "Pose", is_closed=True):
        for name in ("scale", *(["turn"] if is_scattered else []), "align", "lean", "grounding", "embed"):
            body.prop(layer, name)
    if layer.assets is not None and (body := _section(layout, "Weights", is_closed=True)):
        column = body.column(align=True)
        for source in assets.sources_in(layer.assets):
            column.prop(source, "strew_weight", text=source.name, translate=False)


def _draw_layers(layout: Any, settings: Any) -> None:
    row = layout.row()
    row.use_property_split = False
    row.template_list("STREW_UL_layers", "", settings, "layers", settings, "active_layer", rows=3)
    buttons = row.column(align=True)
    buttons.operator("strew.add_layer", text="", icon="ADD")
    if settings.active_layer < len(settings.layers):
        _remove_button(buttons, "layers", settings.active_layer, "REMOVE")
        buttons.operator("strew.move_layer", text="", icon="TRIA_UP").by = -1
        buttons.operator("strew.move_layer", text="", icon="TRIA_DOWN").by = 1
        _draw_layer(layout, settings.layers[settings.active_layer])


def _draw_settings(layout: Any, settings: Any) -> None:
    layout.prop(settings, "seed")
    for _ in _entries(layout, settings, "ground"):
        pass
    for entry, column in _entries(layout, settings, "curves"):
        column.prop(entry, "role")
        if entry.role == "PATH":
            column.prop(entry, "width")
    for entry, column in _entries(layout, settings, "obstacles"):
        column.prop(entry, "pad")
    if body := _section(layout, "Layers"):
        _draw_layers(body, settings)
    layout.operator("strew.save_scene", icon="EXPORT")


def _draw_file(layout: Any, settings: Any) -> None:
    layout.prop(settings, "file")
    layout.prop(settings, "file_assets")
    _optional(layout, settings, "seed")
    _optional(layout, settings, "origin")


def _draw_buttons(layout: Any) -> None:
    row = layout.row(align=True)
    row.scale_y = 1.4
    row.operator("strew.scatter")
    if job := operators.running_job():
        text = "Waiting for Object Mode" if job.outcome.done() else f"Placing: {job.share_done:.0%}"
        layout.progress(factor=job.share_done, text=text)
        row.operator("strew.cancel", text="", icon="X")
    else:
        row.operator("strew.clear", text="", icon="TRASH")


def _draw_messages(layout: Any, context: Any) -> None:
    pixels = context.region.width / (context.preferences.system.ui_scale or 1) - _MARGIN_PIXELS
    for message in context.scene.strew.messages:
        column = layout.column(align=True)
        column.alert = message.level == "ERROR"
        column.scale_y = 0.8
        for number, line in enumerate(textwrap.wrap(message.text, max(int(pixels / _PIXELS_PER_LETTER), 16))):
            column.label(text=line, icon="BLANK1" if number else _ICONS[message.level], translate=False)


class STREW_UL_layers(UIList):
    def draw_item(self, _context: Any, layout: Any, _data: Any, layer: Any, _icon: int, _owner: Any, _key: str) -> None:
        layout.prop(layer, "name", text="", emboss=False)
        layout.prop(layer, "enabled", text="", emboss=False, icon="CHECKBOX_HLT" if layer.enabled else "CHECKBOX_DEHLT")


class STREW_PT_main(Panel):
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Strew"
    bl_label = "Strew"

    def draw(self, context: Any) -> None:
        layout, settings = self.layout, context.scene.strew
        layout.row().prop(settings, "source", expand=True)
        _draw_buttons(layout)
        _draw_messages(layout, context)
        layout.use_property_split, layout.use_property_decorate = True, False
        (_draw_settings if settings.source == "PANEL" else _draw_file)(layout, settings)


CLASSES = (STREW_UL_layers, STREW_PT_main)
