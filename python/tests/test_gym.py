"""Needs Gymnasium, and for one test Stable-Baselines3."""

import copy
import importlib.util
import json
import os
import subprocess
import sys
import tempfile
import unittest
import warnings
from pathlib import Path
from typing import Any

import tirasim

HAS_GYMNASIUM = importlib.util.find_spec("gymnasium") is not None
if HAS_GYMNASIUM:
    import gymnasium
    import numpy as np
    from gymnasium.utils.env_checker import check_env

NAME = "tirasim.gym:Tirasim-v0"
METRICS = ["%_CPU_usage", "number_of_VMs", "incoming_load"]
STUDY = """
seed: 3
replications: 1
load: {sine: {mean: 14000, amplitude: 8000, period: 2h}}
cluster: {vms: {initial: 6, min: 4, max: 9}}
control: {interval: 5m}
evaluate: {duration: 3h}
policies: {agent: {model: external, command: [PYTHON, agent.py]}}
""".replace("PYTHON", json.dumps(sys.executable))
AGENT = f"""
import tirasim.gym

def decide(observation):
    print("chatter")
    return min(9, int(observation[2] / 2500 + observation[0] / 50))

tirasim.gym.serve(decide, metrics={METRICS}, actions="size")
"""


@unittest.skipUnless(HAS_GYMNASIUM, "no Gymnasium; name a Python that has it in TIRASIM_PYTHON")
class GymTest(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.study = self.folder / "study.yaml"
        self.study.write_text(STUDY)

    def make(self, **options: Any) -> Any:
        return gymnasium.make(NAME, study=self.study, **{"metrics": METRICS, **options})

    def make_vec(self, mode: str, **options: Any) -> Any:
        envs = gymnasium.make_vec(NAME, 3, mode, study=self.study, metrics=METRICS, **options)
        self.addCleanup(envs.close)
        return envs

    def test_gymnasiums_checker_has_no_complaint(self) -> None:
        with warnings.catch_warnings():
            warnings.simplefilter("error")
            check_env(self.make().unwrapped)
            check_env(self.make(metrics=None, actions="size").unwrapped)

    @unittest.skipUnless(importlib.util.find_spec("stable_baselines3"), "no Stable-Baselines3")
    def test_stable_baselines_checker_has_no_complaint(self) -> None:
        from stable_baselines3.common.env_checker import check_env

        with warnings.catch_warnings():
            warnings.simplefilter("error")
            check_env(self.make())
            check_env(self.make(actions="size"))

    def test_masks_follow_the_size_and_the_episodes_bounds(self) -> None:
        env = self.make(actions=[("add_VMs", 3), ("add_VMs", 4), ("remove_VMs", 2), ("set_VMs", 9)])
        self.assertEqual(env.reset()[1]["action_mask"].tolist(), [True, False, True, True])
        self.assertEqual(env.step(2)[4]["action_mask"].tolist(), [True, True, False, True])
        _, info = env.reset(options={"cluster.vms.max": np.int64(8)})
        self.assertEqual(info["action_mask"].tolist(), [False, False, True, False])

        env = self.make(actions="size")
        self.assertEqual(env.reset()[1]["action_mask"].nonzero()[0].tolist(), [4, 5, 6, 7, 8, 9])
        self.assertEqual(env.step(np.array(8))[0][1], 8)

    def test_any_seed_works_and_none_differ(self) -> None:
        env = self.make()
        seeds = [0, np.uint64(2**63), 2**64, 2**200]
        firsts = [tuple(env.reset(seed=seed)[0]) + tuple(env.step(0)[0]) for seed in seeds * 2]
        self.assertEqual((firsts[:4], len(set(firsts))), (firsts[4:], 4))
        self.assertEqual(len({self.make().reset()[1]["seed"] for _ in range(3)}), 3)

    def assert_same_info(self, ours: dict[str, Any], theirs: dict[str, Any]) -> None:
        self.assertEqual(ours.keys(), theirs.keys())
        for key, value in ours.items():
            if isinstance(value, dict):
                self.assert_same_info(value, theirs[key])
            else:
                held = ours.get(f"_{key}", slice(None))
                self.assertEqual(value[held].tolist(), theirs[key][held].tolist(), key)

    def test_the_vector_limits_episodes_as_the_synchronous_one_does(self) -> None:
        for limit in (1, 5, 35, 1000):  # at rest, an episode has 35 steps
            modes = ("vector_entry_point", "sync")
            native, sync = (self.make_vec(mode, max_episode_steps=limit) for mode in modes)
            for envs in (native, sync):
                envs.reset(seed=1)
                envs.step([0, 0, 0])
                envs.reset(seed=4, options={"reset_mask": np.array([False, True, False])})
            for _ in range(80):
                ours, theirs = native.step([0, 0, 1]), sync.step([0, 0, 1])
                np.testing.assert_equal(ours[:-1], theirs[:-1])
                self.assert_same_info(ours[-1], theirs[-1])

    def test_every_vector_gives_the_same_steps_and_infos(self) -> None:
        vectors = [
            self.make_vec("vector_entry_point", threads=3),
            self.make_vec("sync"),
            self.make_vec("async", vector_kwargs={"context": "fork"}),
            self.make_vec("async", vector_kwargs={"context": "spawn"}),
        ]

        def compare(results: list[Any]) -> Any:
            for other in results[1:]:
                for ours, theirs in zip(results[0][:-1], other[:-1], strict=True):
                    np.testing.assert_array_equal(ours, theirs, strict=True)
                self.assert_same_info(results[0][-1], other[-1])
            return results[0]

        compare([envs.reset(seed=2**64 - 2, options={"cluster.vms.max": 7}) for envs in vectors])
        ends = 0
        for actions in np.random.default_rng(1).choice(3, (100, 3), p=[0.8, 0.1, 0.1]):
            ends += compare([envs.step(actions) for envs in vectors])[3].sum()
        self.assertGreaterEqual(ends, 6)
        mask = np.array([False, True, False])
        compare([envs.reset(seed=[1, 2, 3], options={"reset_mask": mask}) for envs in vectors])
        compare([envs.step(np.zeros(3, np.uint8)) for envs in vectors])

    def test_a_vector_goes_on_after_a_fork_and_as_a_copy(self) -> None:
        envs = self.make_vec("vector_entry_point", threads=3)

        def rewards(envs: Any) -> list[float]:
            envs.reset(seed=1)
            return [envs.step([1, 0, 2])[1].sum() for _ in range(50)]

        expected = rewards(envs)
        self.assertEqual(rewards(copy.deepcopy(envs)), expected)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # of forking with threads
            child = os.fork()
        if child == 0:
            os._exit(rewards(envs) != expected)
        self.assertEqual(os.waitpid(child, 0)[1], 0)

    def test_mistakes_raise_their_cause(self) -> None:
        with self.assertRaisesRegex(tirasim.TirasimError, "nearest is 'incoming_load'"):
            self.make(metrics=["incoming_lod"])
        with self.assertRaisesRegex(tirasim.TirasimError, "add_vms"):
            self.make(actions=[("add_vms", 1)])
        with self.assertRaisesRegex(tirasim.TirasimError, "observation space"):
            self.make(metrics=None).reset(options={"monitor": {"kind": "scrape"}})
        envs = self.make_vec("vector_entry_point")
        with self.assertRaisesRegex(tirasim.TirasimError, "reset"):
            envs.step([0, 0, 0])
        envs.reset()
        for actions in [0, 3, 0], [0, -1, 0], [0, 0], [0, 0.5, 0]:
            with self.assertRaises(ValueError):
                envs.step(actions)

    def test_an_agent_that_is_served_repeats_its_episode(self) -> None:
        (self.folder / "agent.py").write_text(AGENT)
        program = os.environ.get("TIRASIM", "tirasim")
        words = [program, "run", str(self.study), "-o", str(self.folder / "out.db"), "--allow-code"]
        printed = subprocess.run([*words, "--format=json"], capture_output=True, check=True)

        env = self.make(actions="size")
        (observation, info), over = env.reset(seed=3), False
        while not over:
            size = min(9, int(observation[2] / 2500 + observation[0] / 50))
            observation, _, _, over, info = env.step(size)
        self.assertGreater(info["scores"]["actions"], 3)
        self.assertEqual(json.loads(printed.stdout)[0]["mean"], info["scores"]["reward"])
