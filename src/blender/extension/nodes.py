"""Builds Geometry Nodes trees."""

from typing import Any

import bpy


class Tree:
    """A new node group that gives geometry. Its nodes are laid out in columns, counted back from the output."""

    def __init__(self, name: str, takes: str = "Geometry") -> None:
        self.group = bpy.data.node_groups.new(name, "GeometryNodeTree")
        self.group.is_modifier = takes == "Geometry"
        for way, kind in (("INPUT", takes), ("OUTPUT", "Geometry")):
            self.group.interface.new_socket(kind, in_out=way, socket_type=f"NodeSocket{kind}")
        self._heights: dict[int, int] = {}

    def add(self, kind: str, column: int, inputs: dict[str, Any] | None = None, **properties: Any) -> Any:
        """Each input is a value, an output socket, or a list of sockets for an input that takes several."""
        node = self.group.nodes.new(kind)
        node.location = (-220 * column, -240 * self._heights.setdefault(column, 0))
        self._heights[column] += 1
        for name, value in properties.items():
            setattr(node, name, value)
        for name, value in (inputs or {}).items():
            if isinstance(value, list):
                for socket in reversed(value):  # Each new link goes in front.
                    self.group.links.new(socket, node.inputs[name])
            elif isinstance(value, bpy.types.NodeSocket):
                self.group.links.new(value, node.inputs[name])
            else:
                node.inputs[name].default_value = value
        return node

    def finish(self, geometry: Any) -> Any:
        self.add("NodeGroupOutput", 0, {"Geometry": geometry})
        return self.group
