"""A Tirasim study as a Gymnasium environment, as a vector of them, and as a policy's other side.

env = gymnasium.make("tirasim.gym:Tirasim-v0", study="study.yaml", metrics=[...])
envs = gymnasium.make_vec("tirasim.gym:Tirasim-v0", num_envs=64, study="study.yaml")
"""

import contextlib
import json
import operator
import sys
from collections.abc import Callable, Sequence
from typing import Any, Literal, SupportsIndex

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from tirasim._library import PHASES, Step, TirasimError
from tirasim._simulator import (
    DEFAULT_ACTIONS,
    Action,
    File,
    Settings,
    Simulator,
    Source,
    action_place,
)

__all__ = ["TirasimEnv", "TirasimVectorEnv", "serve"]

Actions = Sequence[Action] | Literal["size"]
Observation = NDArray[np.float32]
Flags = NDArray[np.bool_]
Info = dict[str, Any]


class _Choices:
    """The numbered actions, and the sizes of the cluster at which each is legal."""

    def __init__(self, actions: Actions, max_vms: int) -> None:
        if isinstance(actions, str):
            if actions != "size":
                raise ValueError(f"actions must be 'size' or a list of pairs, not '{actions}'")
            actions = [("set_VMs", vms) for vms in range(max_vms + 1)]
        self.pairs = [(kind, float(amount)) for kind, amount in actions]
        if not self.pairs:
            raise ValueError("actions is empty")

    def legal_sizes(self, min_vms: int, max_vms: int) -> tuple[NDArray[Any], NDArray[Any]]:
        """For each action, the least and the most VMs from which it stays within the bounds."""
        kinds, amounts = (np.array(column) for column in zip(*self.pairs, strict=True))
        least = np.where(kinds == "remove_VMs", min_vms + amounts, 0)
        most = np.where(kinds == "add_VMs", max_vms - amounts, np.inf)
        most[(kinds == "set_VMs") & ((amounts < min_vms) | (amounts > max_vms))] = -1
        return least, most


class _Study:
    """What the single environment and the vector have in common."""

    def __init__(self, source: Source, actions: Actions, count: int = 1, threads: int = 1) -> None:
        self.simulator = Simulator(source, count, threads)
        self.names = self.simulator.metric_names()
        setup = self.simulator.setup()
        self.choices = _Choices(actions, setup.max_vms)
        self.actions = [self.simulator.action(pair) for pair in self.choices.pairs]
        self._legal_sizes: dict[tuple[int, int], tuple[NDArray[Any], NDArray[Any]]] = {}
        most = float(np.finfo(np.float32).max)
        self.observation_space = gymnasium.spaces.Box(-most, most, (len(self.names),), np.float32)
        self.action_space: gymnasium.Space[Any] = gymnasium.spaces.Discrete(len(self.actions))

    def reset(self, seed: SupportsIndex | None, options: Settings | None, index: int = 0) -> Step:
        step = self.simulator.reset(seed, options, index)
        if options and self.simulator.metric_names(index) != self.names:
            raise TirasimError("the options change the metrics, and so the observation space")
        return step

    def legal_sizes(self, index: int = 0) -> tuple[NDArray[Any], NDArray[Any]]:
        """Within the bounds of one environment's episode, which its options may have moved."""
        setup = self.simulator.setup(index)
        bounds = setup.min_vms, setup.max_vms
        if bounds not in self._legal_sizes:
            self._legal_sizes = {bounds: self.choices.legal_sizes(*bounds)}
        return self._legal_sizes[bounds]


class TirasimEnv(gymnasium.Env[Observation, Any]):
    """Episodes of a study, with the arguments, seeds and errors of tirasim.Env.

    An observation is a float32 for each of `metrics`. `actions` may also be "size", which makes an
    action the size to order, from 0 to `vms.max`. The attributes of those two names list both. The
    options of a reset may move the cluster's bounds, but cannot change the spaces.

    The info has these keys:

    action_mask: true for each action that would keep the size within the bounds. The others may
        be taken too, and stop at the bound.
    time_s, phase: of the observation.
    measured: false in a last step that ran out of time.
    seed: after a reset, the episode's. One above 2^64 - 1 is first hashed to 64 bits.
    scores: in the last step, the run's row of `results`, from the true metrics.
    """

    def __init__(
        self,
        study: File,
        *,
        settings: Settings | None = None,
        metrics: Sequence[str] | None = None,
        actions: Actions = DEFAULT_ACTIONS,
        program: File | None = None,
        render_mode: str | None = None,  # trainers pass it, but nothing is drawn
    ) -> None:
        self._study = _Study(Source(study, settings, metrics, program), actions)
        self.metrics, self.actions = self._study.names, self._study.choices.pairs
        self.observation_space = self._study.observation_space
        self.action_space = self._study.action_space
        self._least, self._most = self._study.legal_sizes()
        self._values: NDArray[np.float64] | None = None  # the library's own array

    def reset(
        self, *, seed: SupportsIndex | None = None, options: Settings | None = None
    ) -> tuple[Observation, Info]:
        self._values = None
        super().reset(seed=None if seed is None else operator.index(seed))
        step = self._study.reset(seed, options)
        self._least, self._most = self._study.legal_sizes()
        self._values = np.frombuffer(memoryview(self._study.simulator.metrics()))
        return self._values.astype(np.float32), {**self._info(step), "seed": np.uint64(step.seed)}

    def step(self, action: SupportsIndex) -> tuple[Observation, float, bool, bool, Info]:
        if self._values is None:
            raise TirasimError("no episode is under way; call reset()")
        study = self._study
        step = study.simulator.step(study.actions[action_place(action, len(study.actions))])
        info = self._info(step)
        if step.over:
            info["scores"] = study.simulator.scores()
        return self._values.astype(np.float32), step.reward, False, step.over, info

    def action_masks(self) -> Flags:
        """The legal actions, under the name by which MaskablePPO asks for them."""
        vms = self._study.simulator.steps[0].vms
        mask: Flags = (self._least <= vms) & (self._most >= vms)
        return mask

    def __getstate__(self) -> dict[str, Any]:
        """A copy has no episode under way."""
        return {**vars(self), "_values": None}

    def _info(self, step: Step) -> Info:
        return {
            "time_s": step.time_s,
            "phase": PHASES[step.phase],
            "measured": step.measured,
            "action_mask": self.action_masks(),
        }


class TirasimVectorEnv(VectorEnv[Observation, ArrayLike, NDArray[Any]]):
    """Many environments that step in one call to the library, on up to `threads` threads.

    The numbers and infos are those of Gymnasium's synchronous vector, whatever the threads. An
    environment whose episode has ended ignores its next action and is reset, without options.
    """

    def __init__(
        self,
        num_envs: int,
        study: File,
        *,
        settings: Settings | None = None,
        metrics: Sequence[str] | None = None,
        actions: Actions = DEFAULT_ACTIONS,
        program: File | None = None,
        render_mode: str | None = None,
        threads: int = 0,  # one for each processor
        max_episode_steps: int | None = None,
    ) -> None:
        self.num_envs = count = operator.index(num_envs)
        if count < 1:
            raise ValueError(f"num_envs must be at least 1, not {count}")
        if max_episode_steps is not None and max_episode_steps < 1:
            raise ValueError(f"max_episode_steps must be at least 1, not {max_episode_steps}")
        self.max_episode_steps = max_episode_steps
        self.metadata = {"autoreset_mode": AutoresetMode.NEXT_STEP}
        self._study = _Study(Source(study, settings, metrics, program), actions, count, threads)
        self.metrics, self.actions = self._study.names, self._study.choices.pairs
        self.single_observation_space = self._study.observation_space
        self.single_action_space = self._study.action_space
        self.observation_space = batch_space(self.single_observation_space, count)
        self.action_space = batch_space(self.single_action_space, count)

        self._table = np.array([(each.kind, each.amount) for each in self._study.actions], np.intc)
        self._phases = np.array(PHASES, object)
        self._least, self._most = (np.tile(row, (count, 1)) for row in self._study.legal_sizes())
        self._everyone, self._nobody = np.ones(count, bool), np.zeros(count, bool)
        self._taken = np.zeros((count, 2), np.intc)
        self._values = np.zeros((count, len(self.metrics)))
        self._ages = np.zeros(count, np.int64)  # steps since each reset, if they are limited
        self._find_memory()

    def _find_memory(self) -> None:
        """The views and addresses through which a step reaches the library."""
        steps = np.frombuffer(memoryview(self._study.simulator.steps).cast("B"), np.dtype(Step))
        self._steps = {name: steps[name] for name in steps.dtype.names or ()}
        self._addresses = self._taken.ctypes.data, self._values.ctypes.data

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._find_memory()

    def reset(
        self,
        *,
        seed: SupportsIndex | Sequence[SupportsIndex | None] | None = None,
        options: Settings | None = None,
    ) -> tuple[Observation, Info]:
        """With one seed, environment i gets seed + i. options["reset_mask"] picks whom to reset."""
        settings = dict(options or {})
        chosen = np.array(settings.pop("reset_mask", self._everyone), bool)
        seeds: Any = [None] * self.num_envs if seed is None else seed
        if np.ndim(seeds) == 0:
            first = operator.index(seeds)
            super().reset(seed=first)
            seeds = range(first, first + self.num_envs)
        if len(seeds) != self.num_envs or chosen.shape != (self.num_envs,):
            raise ValueError(f"the seeds and reset_mask must each be {self.num_envs} long")
        for index in np.flatnonzero(chosen).tolist():
            self._reset_one(index, seeds[index], settings)
        self._ages[chosen] = 0
        return self._values.astype(np.float32), self._infos(chosen)

    def _reset_one(self, index: int, seed: SupportsIndex | None, options: Settings | None) -> None:
        self._study.reset(seed, options, index)
        self._values[index] = self._study.simulator.metrics(index)

    def step(
        self, actions: ArrayLike
    ) -> tuple[Observation, NDArray[np.float64], Flags, Flags, Info]:
        places = np.asarray(actions)
        if places.shape != (self.num_envs,) or places.dtype.kind not in "iu":
            raise ValueError(f"expected {self.num_envs} whole numbers, an action for each")
        places = places.astype(np.intp, copy=False)
        action_place(places[places.view(np.uintp).argmax()], len(self._table))  # or a negative one
        self._table.take(places, 0, self._taken, "clip")
        self._study.simulator.step_all(*self._addresses)
        truncated = self._limit_episodes()
        over = self._steps["over"]
        infos = self._infos(self._everyone)
        if np.count_nonzero(over):
            infos |= {"scores": self._scores(over), "_scores": over.copy()}
        rewards = self._steps["reward"].copy()
        return self._values.astype(np.float32), rewards, self._nobody.copy(), truncated, infos

    def _limit_episodes(self) -> Flags:
        """Resets those that the last step cut short, and returns whose episodes end now."""
        first, over, limit = self._steps["first"], self._steps["over"], self.max_episode_steps
        if limit is not None:
            for index in np.flatnonzero((self._ages >= limit) & ~first).tolist():
                self._reset_one(index, None, None)
            self._ages[:] = np.where(first, 0, self._ages + 1)
            over = over | (self._ages >= limit)
        return np.array(over)

    def _infos(self, present: Flags) -> Info:
        """As Gymnasium has them: an array for each key, and under _key for whom it holds."""
        steps = self._steps
        started = steps["first"] & present
        for index in (starters := started.nonzero()[0].tolist()):
            self._least[index], self._most[index] = self._study.legal_sizes(index)
        vms = steps["vms"].astype(float)[:, None]
        infos = {
            "time_s": steps["time_s"].copy(),
            "phase": self._phases.take(steps["phase"]),
            "measured": steps["measured"].copy(),
            "action_mask": (self._least <= vms) & (self._most >= vms),
        }
        infos |= {"_" + key: present.copy() for key in infos}
        if starters:
            infos |= {"seed": steps["seed"] * started, "_seed": started}
        return infos

    def _scores(self, over: Flags) -> Info:
        rows = [self._study.simulator.scores(index) for index in over.nonzero()[0].tolist()]
        scores = {}
        for name, *values in zip(rows[0], *(row.values() for row in rows), strict=True):
            numbers = all(isinstance(value, int | float) for value in values)
            column = np.array(values, None if numbers else object)
            scores[name] = np.full(self.num_envs, 0 if numbers else None, column.dtype)
            scores[name][over], scores["_" + name] = column, over.copy()
        return scores


def serve(
    decide: Callable[[Observation], SupportsIndex],
    *,
    metrics: Sequence[str] | None = None,
    actions: Actions = DEFAULT_ACTIONS,
) -> None:
    """Runs an agent as an `external` policy, on standard input and output, until the run ends.

    Given the `metrics` and `actions` that it was trained with, `decide` sees the observations of
    the environment, and its numbers mean the same. What it prints goes to standard error.
    """
    replies = sys.stdout
    for line in sys.stdin:
        message = json.loads(line)
        if "setup" in message:
            pairs = _Choices(actions, message["setup"]["max_vms"]).pairs
        measured = message["measurements"]
        names = measured if metrics is None else metrics
        with contextlib.redirect_stdout(sys.stderr):
            action = decide(np.array([measured[name] for name in names], np.float32))
        reply = {"action": pairs[action_place(action, len(pairs))]}
        print(json.dumps(reply), file=replies, flush=True)


gymnasium.register(
    "Tirasim-v0",
    entry_point="tirasim.gym:TirasimEnv",
    vector_entry_point="tirasim.gym:TirasimVectorEnv",
)
