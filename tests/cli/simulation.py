"""An exported model in MuJoCo, with no option changed."""

import mujoco
import numpy as np


class Simulation:
    def __init__(self, output):
        # From its text, so that it can use no other file.
        self.model = mujoco.MjModel.from_xml_string((output.folder / "placements.mjcf.xml").read_text())
        self.data = mujoco.MjData(self.model)
        layers = [layer["name"] for layer in output.manifest["layers"]]
        self.layers = np.array(layers)[output.rows["layer"]]
        names = [f"{layer}/{id}" for layer, id in zip(self.layers, output.rows["id"], strict=True)]
        self.bodies = np.array([self.model.body(name).id for name in names], int)
        self.is_free = self.model.body_dofnum[self.bodies] == 6
        mujoco.mj_forward(self.model, self.data)

    def poses(self):
        return self.data.xpos[self.bodies], self.data.xquat[self.bodies]

    def drift(self, seconds=1.0):
        """For each row, the furthest that it gets from its pose meanwhile, in millimetres and in degrees."""
        start, turn = self.poses()
        moved, turned = np.zeros((2, len(start)))
        for _ in range(10):
            mujoco.mj_step(self.model, self.data, round(seconds / 10 / self.model.opt.timestep))
            mujoco.mj_kinematics(self.model, self.data)
            at, now = self.poses()
            moved = np.maximum(moved, 1000 * np.linalg.norm(at - start, axis=1))
            turned = np.maximum(turned, np.degrees(2 * np.arccos(np.minimum(abs((now * turn).sum(axis=1)), 1))))
        assert not any(warning.number for warning in self.data.warning)
        return moved, turned

    def stays(self):
        moved, turned = self.drift()
        return (moved < 2) & (turned < 2)

    def falls_without_contacts(self):
        mujoco.mj_resetData(self.model, self.data)
        mujoco.mj_forward(self.model, self.data)
        self.model.opt.disableflags |= int(mujoco.mjtDisableBit.mjDSBL_CONTACT)
        return self.drift(0.2)[0] > 150

    def distance_along(self, start, way):
        """To the first geom that collides, or -1."""
        self.model.geom_group[:] = self.model.geom_contype > 0
        groups = np.array([0, 1, 0, 0, 0, 0], np.uint8)
        start, way = np.array(start, float), np.array(way, float)
        return mujoco.mj_ray(self.model, self.data, start, way, groups, True, -1, np.zeros(1, np.int32))
