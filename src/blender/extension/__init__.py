"""strew in Blender: turns a panel's settings into a scene, and the rows that strew places into instances."""

import bpy

from . import operators, panels, settings

_register_classes, _unregister_classes = bpy.utils.register_classes_factory(
    (*settings.CLASSES, *operators.CLASSES, *panels.CLASSES)
)


def register() -> None:
    _register_classes()
    settings.attach()


def unregister() -> None:
    operators.cancel_job()
    settings.detach()
    _unregister_classes()
