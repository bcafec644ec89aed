"""A Tirasim study as an environment, with reset() and step() in Gymnasium's convention.

    with tirasim.Env("study.yaml") as env:
        observation, info = env.reset(seed=1)
        observation, reward, terminated, truncated, info = env.step(("add_VMs", 1))

An episode is one run of the study, with the caller in place of its policies. This module needs
only the standard library; tirasim.gym has the environments for Gymnasium itself.
"""

import os
from collections.abc import Mapping, Sequence
from typing import Any, SupportsIndex

from tirasim._library import PHASES, Step, TirasimError
from tirasim._simulator import DEFAULT_ACTIONS, Action, Simulator, Source, action_place

__all__ = ["DEFAULT_ACTIONS", "Action", "Env", "Info", "Observation", "TirasimError"]

Observation = dict[str, float]
Info = dict[str, Any]


class Env:
    """Episodes of one study, one at a time. Make several to run them side by side.

    The caller is the policy `agent`, which may have its own `policies.agent.interval` and
    `policies.agent.reward`. A failed step ends the episode, as may Ctrl-C, which stops even a long
    step. Warnings come through the module `warnings`. An Env survives a fork.
    """

    def __init__(
        self,
        study: str | os.PathLike[str],
        *,
        settings: Mapping[str, object] | None = None,
        metrics: Sequence[str] | None = None,
        actions: Sequence[Action] = DEFAULT_ACTIONS,
        program: str | os.PathLike[str] | None = None,
    ) -> None:
        """Nothing runs until reset().

        settings: changes to the study by dotted path, as with `tirasim run --set`.
        metrics: those that an observation has, in this order; by default all.
        actions: what the numbers given to step() stand for.
        program: the one whose library to use; by default $TIRASIM, or the installed one.
        """
        self.actions = tuple(actions)
        self._source = Source(study, settings, metrics, program)
        self._simulator: Simulator | None = None
        self._setup: tuple[str, Info] | None = None  # with the options that it is for
        self._names: list[str] = []
        self._metrics: Any = None  # the library's own array, while an episode is under way

    def reset(
        self, *, seed: int | None = None, options: Mapping[str, object] | None = None
    ) -> tuple[Observation, Info]:
        """Starts an episode, and drops any that is under way.

        `seed` becomes the study's seed, and decides those of the later episodes that are given
        none. With no seed at all, episodes are drawn at random. `options` are further settings,
        for this episode alone. The info has `time_s`, `phase`, `seed` and `setup`, which gives the
        cluster's bounds.
        """
        self.close()
        simulator = self._simulator = self._simulator or Simulator(self._source)
        step = simulator.reset(seed, options)
        if not self._setup or self._setup[0] != repr(options):
            self._setup = repr(options), simulator.whole_setup()
            self._names = simulator.metric_names()
        self._metrics = simulator.metrics()
        setup = {**self._setup[1], "seed": simulator.setup().seed}
        return self._observation(), {**_info(step), "seed": step.seed, "setup": setup}

    def step(self, action: SupportsIndex | Action) -> tuple[Observation, float, bool, bool, Info]:
        """Takes an action such as ("add_VMs", 2) or ("set_cpus", 1.5), or its place in `actions`.

        Returns the observation, the reward, `terminated`, `truncated` and the info. An episode
        only ever ends by running out of time, so with `truncated`. Its last info has `scores`,
        the run's row of `results`. If time runs out before the last action has been measured,
        the previous observation and reward stand, and the info's `measured` is false.
        """
        if not isinstance(action, Sequence):
            action = self.actions[action_place(action, len(self.actions))]
        if self._simulator is None or self._metrics is None:
            raise TirasimError("no episode is under way; call reset()")
        step = self._simulator.step(self._simulator.action(action))
        info = _info(step)
        info["measured"] = step.measured
        if step.over:
            info["scores"] = self._simulator.scores()
        return self._observation(), step.reward, False, step.over, info

    def close(self) -> None:
        """Ends any episode that is under way. reset() may still follow."""
        self._metrics = None

    def __enter__(self) -> "Env":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __getstate__(self) -> dict[str, Any]:
        """A copy has no episode under way."""
        return {**vars(self), "_simulator": None, "_metrics": None}

    def _observation(self) -> Observation:
        return dict(zip(self._names, self._metrics[:], strict=True))


def _info(step: Step) -> Info:
    return {"time_s": step.time_s, "phase": PHASES[step.phase]}
