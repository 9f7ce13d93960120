# Blender declares properties by calls in annotations.
# mypy: disable-error-code="valid-type, misc"
"""The panel's buttons."""

from pathlib import Path
from typing import Any, ClassVar

import bpy
from bpy.props import EnumProperty, IntProperty, StringProperty
from bpy.types import Operator
from bpy_extras.io_utils import ExportHelper

from strew import InputError

from . import assets, instances, saving
from .job import Job
from .panel_scene import PanelScene, unused_name
from .scattering import Message, Scattering
from .settings import CURVE_TYPES

_SECONDS_BETWEEN_LOOKS = 0.05
_FAILURES = (InputError, OSError, RuntimeError, MemoryError)  # What strew raises.
_LISTS = [(name, name.title(), "") for name in ("ground", "curves", "obstacles", "layers")]


def running_job() -> Job | None:
    return STREW_OT_scatter.job


def cancel_job() -> None:
    if job := running_job():
        job.cancel()


def _is_ready(operator: Any, context: Any) -> bool:
    operator.poll_message_set("Needs Object Mode, and no scatter in progress")
    return context.mode == "OBJECT" and running_job() is None


def _tell(operator: Any, context: Any, messages: list[Message]) -> None:
    """Reports fade, so the panel keeps the messages too."""
    kept = context.scene.strew.messages
    kept.clear()
    for level, text in messages:
        message = kept.add()
        message.level, message.text = level, text
        operator.report({level}, text)


def _fail(operator: Any, context: Any, error: BaseException) -> set[str]:
    _tell(operator, context, [("ERROR", str(error) or "there is not enough memory")])
    return {"CANCELLED"}


def _redraw(context: Any) -> None:
    for window in context.window_manager.windows:
        for area in window.screen.areas:
            for region in area.regions:
                if area.type == "VIEW_3D" and region.type == "UI":
                    region.tag_redraw()


class STREW_OT_scatter(Operator):
    """Place the objects, and replace the last result"""

    bl_idname = "strew.scatter"
    bl_label = "Scatter"
    bl_options: ClassVar = {"UNDO"}
    poll = classmethod(_is_ready)

    job: ClassVar[Job | None] = None  # The one that runs behind the interface.

    def execute(self, context: Any) -> set[str]:
        """From a script, or without a window: waits for the result."""
        try:
            scattering = Scattering(context)
        except _FAILURES as error:
            return _fail(self, context, error)
        try:
            return self._finish(context, scattering)
        finally:
            scattering.job.cancel()  # On Ctrl-C it is still running.

    def invoke(self, context: Any, _event: Any) -> set[str]:
        try:
            self._scattering = Scattering(context)
        except _FAILURES as error:
            return _fail(self, context, error)
        STREW_OT_scatter.job = self._scattering.job
        self._timer = context.window_manager.event_timer_add(_SECONDS_BETWEEN_LOOKS, window=context.window)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Any, event: Any) -> set[str]:
        job = self._scattering.job
        if job.is_cancelled or (event.type == "ESC" and event.value == "PRESS"):
            self.cancel(context)
            _tell(self, context, [("INFO", "Cancelled; the last result is kept")])
            return {"CANCELLED"}
        if event.type != "TIMER":
            return {"PASS_THROUGH"}
        _redraw(context)
        # An undo step in the midst of another tool, such as Move, would record its unfinished work.
        is_busy = any(tool.bl_options & {"BLOCKING", "MACRO"} for tool in context.window.modal_operators)
        if is_busy or not (job.outcome.done() and self._scattering.can_finish(context)):
            return {"PASS_THROUGH"}
        self.cancel(context)
        return self._finish(context, self._scattering)

    def cancel(self, context: Any) -> None:
        """Blender also calls this when it loads another file or quits."""
        self._scattering.job.cancel()
        STREW_OT_scatter.job = None
        context.window_manager.event_timer_remove(self._timer)
        _redraw(context)

    def _finish(self, context: Any, scattering: Scattering) -> set[str]:
        try:
            _tell(self, context, scattering.finish(context))
        except _FAILURES as error:
            return _fail(self, context, error)
        return {"FINISHED"}


class STREW_OT_cancel(Operator):
    """Stop placing, and keep the last result"""

    bl_idname = "strew.cancel"
    bl_label = "Cancel"

    def execute(self, _context: Any) -> set[str]:
        cancel_job()
        return {"FINISHED"}


class STREW_OT_clear(Operator):
    """Remove the result"""

    bl_idname = "strew.clear"
    bl_label = "Clear"
    bl_options: ClassVar = {"UNDO"}
    poll = classmethod(_is_ready)

    def execute(self, context: Any) -> set[str]:
        instances.show(context.scene, [])
        _tell(self, context, [])
        return {"FINISHED"}


class STREW_OT_save_scene(Operator, ExportHelper):
    """Save the panel's settings and meshes as a scene, which the strew command places in the same way"""

    bl_idname = "strew.save_scene"
    bl_label = "Save as Scene"
    poll = classmethod(_is_ready)

    filename_ext = ".yaml"
    filter_glob: StringProperty(default="*.yaml;*.yml", options={"HIDDEN"})

    def execute(self, context: Any) -> set[str]:
        path = Path(bpy.path.abspath(self.filepath))
        try:
            panel = PanelScene(context)
            saving.save(panel.values, path)
        except _FAILURES as error:
            return _fail(self, context, error)
        _tell(self, context, [("INFO", f"Saved {path}"), *(("WARNING", text) for text in panel.warnings)])
        return {"FINISHED"}


class STREW_OT_add_selected(Operator):
    """Add the selected objects to this list"""

    bl_idname = "strew.add_selected"
    bl_label = "Add Selected"
    bl_options: ClassVar = {"UNDO", "INTERNAL"}

    to: EnumProperty(items=_LISTS[:-1])

    def execute(self, context: Any) -> set[str]:
        entries = getattr(context.scene.strew, self.to)
        listed = {entry.object for entry in entries}
        fitting = [
            item
            for item in context.selected_objects
            if assets.MADE_BY_STREW not in item and (self.to != "curves" or item.type in CURVE_TYPES)
        ]
        if not fitting:
            self.report({"WARNING"}, f"Select the {'curves' if self.to == 'curves' else 'objects'} to add first")
            return {"CANCELLED"}
        for item in fitting:
            if item not in listed:
                entries.add().object = item
        return {"FINISHED"}


class STREW_OT_add_layer(Operator):
    """Add a layer. The objects of earlier layers stand in its way"""

    bl_idname = "strew.add_layer"
    bl_label = "Add Layer"
    bl_options: ClassVar = {"UNDO", "INTERNAL"}

    def execute(self, context: Any) -> set[str]:
        settings = context.scene.strew
        name = unused_name("Layer", settings.layers.keys())
        settings.layers.add().name = name
        settings.active_layer = len(settings.layers) - 1
        return {"FINISHED"}


class STREW_OT_move_layer(Operator):
    """Move the layer up or down. Layers are placed from the top"""

    bl_idname = "strew.move_layer"
    bl_label = "Move Layer"
    bl_options: ClassVar = {"UNDO", "INTERNAL"}

    by: IntProperty()

    def execute(self, context: Any) -> set[str]:
        settings = context.scene.strew
        target = settings.active_layer + self.by
        if not 0 <= target < len(settings.layers):
            return {"CANCELLED"}
        settings.layers.move(settings.active_layer, target)
        settings.active_layer = target
        return {"FINISHED"}


class STREW_OT_remove(Operator):
    """Remove this entry from its list"""

    bl_idname = "strew.remove"
    bl_label = "Remove"
    bl_options: ClassVar = {"UNDO", "INTERNAL"}

    of: EnumProperty(items=_LISTS)
    index: IntProperty()

    def execute(self, context: Any) -> set[str]:
        settings = context.scene.strew
        getattr(settings, self.of).remove(self.index)
        settings.active_layer = min(settings.active_layer, len(settings.layers) - 1)
        return {"FINISHED"}


CLASSES = (
    STREW_OT_scatter,
    STREW_OT_cancel,
    STREW_OT_clear,
    STREW_OT_save_scene,
    STREW_OT_add_selected,
    STREW_OT_add_layer,
    STREW_OT_move_layer,
    STREW_OT_remove,
)
