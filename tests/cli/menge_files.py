"""Menge's three files, read by the rules that Menge itself applies to them."""

import math
from dataclasses import dataclass
from xml.etree import ElementTree

import numpy as np
import shapely


@dataclass
class Node:
    group: str
    shape: shapely.Polygon
    plane: list
    portals: list
    walls: list

    def height(self, at):
        return np.dot(self.plane, [*at, 1])


@dataclass
class Agent:
    layer: str
    id: int
    at: tuple
    node: int | None
    heading: float
    profile: dict
    goal: tuple | None

    @property
    def radius(self):
        return float(self.profile["r"])


def read_nav_mesh(path):
    """Its vertices, portals, walls and nodes."""
    words = iter(path.read_text().split())

    def numbers(count, kind=float):
        return [kind(next(words)) for _ in range(count)]

    def table(width, kind):
        return [numbers(width, kind) for _ in range(int(next(words)))]

    def indices():
        return numbers(int(next(words)), int)

    vertices = np.array(table(2, float))
    portals, walls, nodes = table(4, int), table(4, int), []
    for group in words:
        for _ in range(int(next(words))):
            numbers(2)
            shape = shapely.Polygon(vertices[indices()])
            nodes.append(Node(group, shape, numbers(3), indices(), indices()))
    return vertices, portals, walls, nodes


class Menge:
    def __init__(self, folder):
        self.scene = ElementTree.parse(folder / "placements.xml").getroot()
        self.behavior = ElementTree.parse(folder / "placements.behavior.xml").getroot()
        self.origin = np.array(self.scene.get("origin").split(), float)
        self.vertices, self.portals, self.walls, self.nodes = read_nav_mesh(folder / "placements.nav")
        self.tree = shapely.STRtree([node.shape for node in self.nodes])
        self.obstacles = [
            shapely.LinearRing([(float(vertex.get("p_x")), float(vertex.get("p_y"))) for vertex in obstacle])
            for obstacle in self.scene.iter("Obstacle")
        ]
        self.agents = list(self.read_agents())

    def node_at(self, at, group=None):
        """The first of a group that holds the point, or with no group the highest of all."""
        found = sorted(self.tree.query(shapely.Point(at), "intersects"))
        if group is None:
            return max(found, key=lambda i: self.nodes[i].height(at), default=None)
        return next(i for i in found if self.nodes[i].group == group)

    def read_agents(self):
        profiles = {
            profile.get("name"): {name: value for element in profile for name, value in element.items()}
            for profile in self.scene.iter("AgentProfile")
        }
        states = {state.get("name"): state for state in self.behavior.iter("State")}
        after = {one.get("from"): one.get("to") for one in self.behavior.iter("Transition")}
        goals = {
            (one.get("id"), goal.get("id")): (float(goal.get("x")), float(goal.get("y")))
            for one in self.behavior.iter("GoalSet")
            for goal in one
        }
        for group in self.scene.iter("AgentGroup"):
            start = group.find("StateSelector").get("name")
            way, selector = states[start].find("VelComponent"), states[after[start]].find("GoalSelector")
            heading = math.degrees(math.atan2(float(way.get("y")), float(way.get("x"))))
            goal = goals[selector.get("goal_set"), selector.get("goal")] if "goal" in selector.attrib else None
            profile = profiles[group.find("ProfileSelector").get("name")]
            for agent in group.iter("Agent"):
                at = float(agent.get("p_x")), float(agent.get("p_y"))
                node = self.node_at(at, group.find("Generator").get("group_name"))
                yield Agent(group.get("layer"), int(agent.get("id")), at, node, heading, profile, goal)

    def has_route(self, agent):
        """Menge stops if its planner finds none."""
        seen, left = {agent.node}, [agent.node]
        while left:
            for first, last, *nodes in (self.portals[i] for i in self.nodes[left.pop()].portals):
                if math.dist(self.vertices[first], self.vertices[last]) > 2 * agent.radius:
                    left += set(nodes) - seen
                    seen.update(nodes)
        return self.node_at(agent.goal) in seen

    def check_walls(self):
        """Menge needs closed chains, with the ground on their right."""
        assert sorted(wall[3] for wall in self.walls) == list(range(len(self.walls)))
        for first, last, node, following in self.walls:
            assert self.walls[following][0] == last
            (x, y), inside = self.vertices[last] - self.vertices[first], self.nodes[node].shape.centroid
            if math.hypot(x, y) > 0.1:
                assert np.dot([y, -x], [inside.x, inside.y] - self.vertices[first]) > 0
