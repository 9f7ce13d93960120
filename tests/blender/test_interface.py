"""The package, the panel and the steps of the modal operator. bpy has no windows, so stand-ins take Blender's part."""

import subprocess
import sys
import threading
import zipfile
from concurrent.futures import CancelledError
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import MagicMock

import bpy
import numpy as np
import pytest
from blends import box, curve, entry, matrices, messages, square, wood
from conftest import PROFILE


def test_blenders_validator_accepts_the_zip_and_strew_comes_from_it(archive):
    validator = Path(sys.modules["bl_pkg"].__file__).with_name("cli") / "blender_ext.py"
    subprocess.run([sys.executable, validator, "validate", archive], check=True)
    assert Path(sys.modules["strew"].__file__).is_relative_to(PROFILE.name)
    # Blender 4.2.0 unpacks only one wheel of each package.
    packages = [name.partition("-")[0] for name in zipfile.ZipFile(archive).namelist() if name.endswith(".whl")]
    assert len(packages) == len(set(packages))


class Layout:
    """Checks each call against Blender's own description of it, and notes the properties and texts that are drawn."""

    def __init__(self):
        self.drawn = set()

    def __getattr__(self, name):
        parameters = bpy.types.UILayout.bl_rna.functions[name].parameters

        def call(*arguments, **keywords):
            assert set(keywords) <= set(parameters.keys())
            assert "icon" not in keywords or keywords["icon"] in parameters["icon"].enum_items
            self.drawn.add(keywords.get("text"))
            if name == "prop":
                self.drawn.add(arguments[0].bl_rna.properties[arguments[1]].identifier)
            if name == "operator":
                self.drawn.add(arguments[0])
                getattr(bpy.ops.strew, arguments[0].removeprefix("strew.")).get_rna_type()
            return (self, self) if name == "panel" else self

        return call


def draw(extension):
    layout = Layout()
    context = SimpleNamespace(**bpy.context.copy() | {"region": SimpleNamespace(width=2000)})
    extension.panels.STREW_PT_main.draw(SimpleNamespace(layout=layout), context)
    return layout.drawn


def test_every_setting_can_be_reached_in_the_panel(settings, extension):
    drawn = draw(extension)
    layer = wood(settings, use_altitude=True, side="left")
    entry(settings.curves)
    entry(settings.obstacles)
    bpy.ops.strew.scatter()
    for layer.amount in ("DENSITY", "COUNT", "FILL", "ALONG"):
        drawn |= draw(extension)
    settings.source, settings.use_origin = "FILE", True
    drawn |= draw(extension)
    groups = (settings, layer, settings.curves[0], settings.obstacles[0])
    names = {each.identifier for group in groups for each in group.bl_rna.properties if each.type != "COLLECTION"}
    assert names - drawn == {"rna_type", "name", "enabled", "active_layer", "result_collection"}
    assert messages("INFO") in drawn


def test_the_buttons_fill_and_order_the_lists(settings):
    for item in (box("Floor"), curve("Path", square(3))):
        item.select_set(True)
    for name in ("ground", "ground", "curves"):
        bpy.ops.strew.add_selected(to=name)
    assert len(settings.ground) == 2 and [each.object.name for each in settings.curves] == ["Path"]
    for _ in range(3):
        bpy.ops.strew.add_layer()
    bpy.ops.strew.move_layer(by=-1)
    assert bpy.ops.strew.move_layer(by=2) == {"CANCELLED"}
    bpy.ops.strew.remove(of="layers", index=0)
    assert settings.layers.keys() == ["Layer 3", "Layer 2"]


class Modal:
    """Calls the operator as Blender's event loop would."""

    def __init__(self, extension):
        kind = extension.operators.STREW_OT_scatter
        methods = {name: vars(kind)[name] for name in ("invoke", "modal", "cancel", "_finish")}
        self.operator = type("Scatter", (), methods | {"report": MagicMock()})()
        self.manager = MagicMock()
        self.tools = [kind]
        assert self.operator.invoke(self.context(), None) == {"RUNNING_MODAL"}
        self.job = extension.operators.running_job()

    def context(self):
        own = {"window_manager": self.manager, "window": SimpleNamespace(modal_operators=self.tools)}
        return SimpleNamespace(
            **bpy.context.copy() | own | {"evaluated_depsgraph_get": bpy.context.evaluated_depsgraph_get}
        )

    def send(self, kind):
        (answer,) = self.operator.modal(self.context(), SimpleNamespace(type=kind, value="PRESS"))
        return answer


def test_the_interface_goes_on_while_strew_places_on_another_thread(settings, extension, monkeypatch):
    wood(settings)
    bpy.ops.strew.scatter()
    expected = matrices()
    bpy.ops.strew.clear()
    bpy.ops.ed.undo_push()
    strew, go = extension.job.strew, threading.Event()
    run = strew.run
    monkeypatch.setattr(strew, "run", lambda *arguments, **keywords: go.wait(60) and run(*arguments, **keywords))

    modal = Modal(extension)
    assert modal.send("TIMER") == modal.send("MOUSEMOVE") == "PASS_THROUGH"
    assert "strew.cancel" in draw(extension) and not bpy.ops.strew.scatter.poll()
    bpy.data.objects["Pine"].name = "Fir"
    bpy.ops.ed.undo_push()
    bpy.ops.ed.undo()
    go.set()
    modal.job.outcome.result()
    modal.tools.append(SimpleNamespace(bl_options=bpy.ops.transform.translate.bl_options))
    assert modal.send("TIMER") == "PASS_THROUGH"
    modal.tools.pop()
    assert modal.send("TIMER") == "FINISHED" and modal.job.share_done == 1
    assert np.array_equal(matrices(), expected) and bpy.ops.strew.scatter.poll()
    modal.manager.event_timer_remove.assert_called_once()


@pytest.mark.parametrize("way", ["key", "button"])
def test_cancelling_stops_strew_and_keeps_the_last_result(settings, extension, way):
    layer = wood(settings)
    bpy.ops.strew.scatter()
    before = matrices()
    layer.amount, layer.count, layer.spacing = "COUNT", 1_000_000, 30  # A thousand million attempts.
    modal = Modal(extension)
    if way == "button":
        bpy.ops.strew.cancel()
    assert modal.send("ESC" if way == "key" else "TIMER") == "CANCELLED"
    assert isinstance(modal.job.outcome.exception(), CancelledError)
    assert np.array_equal(matrices(), before) and bpy.ops.strew.scatter.poll()
