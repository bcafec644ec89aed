#!/usr/bin/env python3
"""Trains a table of Q-values over many episodes of a study. Usage: train.py [EPISODES]"""

import random
import sys
from collections import defaultdict
from pathlib import Path

import tirasim

DISCOUNT, LEARNING_RATE, LOAD_BIN = 0.7, 0.2, 3000

State = tuple[int, int]


def state_of(observation: tirasim.Observation) -> State:
    return int(observation["number_of_VMs"]), int(observation["incoming_load"] // LOAD_BIN)


def play(env: tirasim.Env, table: dict[State, list[float]], epsilon: float, seed: int) -> float:
    """Learns through one episode, and returns its true mean reward."""
    chance = random.Random(seed)
    observation, info = env.reset(seed=seed)
    over = False
    while not over:
        values = table[state_of(observation)]
        explore = chance.random() < epsilon
        action = chance.randrange(len(values)) if explore else values.index(max(values))
        observation, reward, terminated, truncated, info = env.step(action)
        target = reward + DISCOUNT * max(table[state_of(observation)])
        values[action] += LEARNING_RATE * (target - values[action])
        over = terminated or truncated
    return float(info["scores"]["reward"])


def main() -> None:
    episodes = int(sys.argv[1]) if len(sys.argv) > 1 else 200
    study = Path(__file__).with_name("study.yaml")
    with tirasim.Env(study, metrics=["number_of_VMs", "incoming_load"]) as env:
        table: dict[State, list[float]] = defaultdict(lambda: [0.0] * len(env.actions))
        for episode in range(episodes):
            play(env, table, epsilon=1 - episode / episodes, seed=episode)
        reward = play(env, table, epsilon=0, seed=episodes)
    print(f"mean reward after {episodes} episodes: {reward:.0f}")


if __name__ == "__main__":
    main()
