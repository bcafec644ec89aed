#!/usr/bin/env python3
"""Compares `tirasim tune` with Optuna's TPE and with irace, for README.md in this folder.

Needs both installed (Debian: python3-optuna, r-cran-irace). Each choice is appended to a CSV file,
and those that it has already are not made again.
"""

import argparse
import csv
import importlib
import json
import sqlite3
import statistics
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from problems import PROBLEMS, Json, Problem, Values

HERE = Path(__file__).resolve().parent
ALLOWANCES = [100, 200, 400]
FRESH_SEED, FRESH_REPLICATIONS = 10**9, 60
REPLICATIONS_PER_TRIAL = 5  # for Optuna, which does not race

Scores = tuple[float, float, float]  # mean reward, cost and slo_violation
Choices = Iterator[tuple[int, Values]]  # by allowance


class Simulator:
    def __init__(self, program: str, problem: Problem, folder: Path) -> None:
        self.program, self.problem, self.folder = program, problem, folder

    def call(self, command: str, study: Json, query: str) -> list[Any]:
        path, database = self.folder / "study.json", self.folder / "study.db"
        path.write_text(json.dumps({**self.problem.world, "record": "none", **study}))
        words = [self.program, command, str(path), "-o", str(database), "-j1", "--format", "csv"]
        subprocess.run(words, check=True, capture_output=True)
        with closing(sqlite3.connect(database)) as connection:
            return connection.execute(query).fetchall()

    def scores(self, candidates: list[Values], seed: int, replications: int) -> list[Scores]:
        policies = {f"{i:05}": self.problem.policy_with(each) for i, each in enumerate(candidates)}
        return self.call(
            "run",
            {"policies": policies, "seed": seed, "replications": replications},
            "SELECT avg(reward), total(cost) / count(*), total(slo_violation) / count(*) "
            "FROM results GROUP BY policy ORDER BY policy",
        )


def start_of(problem: Problem) -> Values:
    return {key.path: key.start for key in problem.keys}


def seconds_of(value: float | str) -> float:
    units = {"s": 1, "m": 60, "h": 3600}
    return float(value[:-1]) * units[value[-1]] if isinstance(value, str) else value


def with_tirasim(simulator: Simulator, seed: int, allowances: list[int]) -> Choices:
    problem = simulator.problem
    search = {
        f"policies.p.{key.path}": {
            "from": key.written(key.low),
            "to": key.written(key.high),
            "scale": "log" if key.log else "linear",
            "whole": key.whole,
        }
        for key in problem.keys
    }
    study = {
        "seed": seed,
        "replications": 1,
        "policies": {"p": problem.policy_with(start_of(problem))},
    }
    for runs in allowances:
        tune = {"runs": runs, "search": search}
        ((chosen,),) = simulator.call(
            "tune", {**study, "tune": tune}, "SELECT settings FROM searches"
        )
        yield runs, {path: seconds_of(value) for path, value in json.loads(chosen).items()}


def with_optuna(simulator: Simulator, seed: int, allowances: list[int]) -> Choices:
    """Every trial meets the same replications. A budget is a constraint, as Optuna has them."""
    optuna = importlib.import_module("optuna")
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    problem, budget = simulator.problem, simulator.problem.budget

    def objective(trial: Any) -> float:
        values = {
            key.path: (trial.suggest_int if key.whole else trial.suggest_float)(
                key.path, key.low, key.high, log=key.log
            )
            for key in problem.keys
        }
        ((reward, cost, violation),) = simulator.scores([values], seed, REPLICATIONS_PER_TRIAL)
        trial.set_user_attr("excess", 0 if budget is None else max(0, violation - budget))
        return -reward if budget is None else cost

    sampler = optuna.samplers.TPESampler(
        seed=seed,
        multivariate=True,
        constraints_func=None if budget is None else lambda trial: [trial.user_attrs["excess"]],
    )
    study = optuna.create_study(sampler=sampler)
    study.enqueue_trial(start_of(problem))
    for runs in allowances:
        study.optimize(objective, n_trials=runs // REPLICATIONS_PER_TRIAL - len(study.trials))
        yield (
            runs,
            min(study.trials, key=lambda each: (each.user_attrs["excess"], each.value)).params,
        )


def with_irace(simulator: Simulator, seed: int, allowances: list[int]) -> Choices:
    """An instance is a seed. irace.R asks for each step of a race, and is told the losses."""
    problem = simulator.problem
    paths = [key.path for key in problem.keys]
    parameters = simulator.folder / "parameters.txt"
    parameters.write_text(
        "".join(
            f'x{i} "" {"i" if key.whole else "r"}{",log" * key.log} ({key.low:f}, {key.high:f})\n'
            for i, key in enumerate(problem.keys)
        )
    )
    start = ",".join(str(key.start) for key in problem.keys)
    words = [
        "Rscript",
        str(HERE / "irace.R"),
        str(parameters),
        start,
        str(seed),
        *map(str, allowances),
    ]
    with subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as irace:
        assert irace.stdout is not None
        for line in irace.stdout:
            if not line.startswith(("run ", "chosen ")):
                continue
            kind, number, *rows = line.split()
            candidates = [dict(zip(paths, map(float, row.split(",")), strict=True)) for row in rows]
            if kind == "chosen":
                yield int(number), candidates[0]
                continue
            scores = simulator.scores(candidates, 1000 * seed + int(number), 1)
            print(*(problem.loss(*each) for each in scores), file=irace.stdin, flush=True)
    if irace.returncode:
        raise subprocess.CalledProcessError(irace.returncode, words)


TUNERS: dict[str, Callable[[Simulator, int, list[int]], Choices]] = {
    "tirasim": with_tirasim,
    "optuna": with_optuna,
    "irace": with_irace,
}
COLUMNS = ["problem", "tuner", "seed", "runs", "loss", "violation"]


def read_rows(path: Path) -> list[dict[str, str]]:
    with path.open() as file:
        return list(csv.DictReader(file, COLUMNS))


def measure(options: argparse.Namespace, problem: Problem, folder: Path) -> None:
    simulator = Simulator(options.program, problem, folder)
    done = {(row["problem"], row["tuner"], int(row["seed"])) for row in read_rows(options.output)}
    for tuner in options.tuners:
        for seed in range(options.first_seed, options.first_seed + options.seeds):
            if (problem.name, tuner, seed) in done:
                continue
            (folder / "study.db").unlink(missing_ok=True)
            choices = dict(TUNERS[tuner](simulator, seed, options.runs))
            fresh = simulator.scores(list(choices.values()), FRESH_SEED, FRESH_REPLICATIONS)
            with options.output.open("a") as file:
                for runs, scores in zip(choices, fresh, strict=True):
                    print(
                        problem.name,
                        tuner,
                        seed,
                        runs,
                        f"{problem.loss(*scores):.7g}",
                        f"{scores[2]:.4g}",
                        sep=",",
                        file=file,
                    )


def median_gaps(rows: list[dict[str, str]]) -> dict[tuple[str, int], dict[str, float]]:
    """By tuner and allowance, then problem: the median percentage above the best loss known."""
    losses = defaultdict(list)
    best: dict[str, float] = defaultdict(lambda: float("inf"))
    for row in rows:
        losses[row["tuner"], int(row["runs"]), row["problem"]].append(float(row["loss"]))
        best[row["problem"]] = min(best[row["problem"]], float(row["loss"]))
    gaps: dict[tuple[str, int], dict[str, float]] = defaultdict(dict)
    for (tuner, runs, name), values in losses.items():
        gaps[tuner, runs][name] = 100 * (statistics.median(values) - best[name]) / abs(best[name])
    return dict(sorted(gaps.items(), key=lambda item: (list(TUNERS).index(item[0][0]), item[0][1])))


def print_table(rows: list[dict[str, str]]) -> None:
    gaps = median_gaps(rows)
    budgets = {problem.name: problem.budget for problem in PROBLEMS if problem.budget is not None}

    def line(*cells: object) -> None:
        print("|", " | ".join(map(str, cells)), "|")

    def kept(tuner: str, runs: int) -> str:
        own = [
            row
            for row in rows
            if (row["tuner"], int(row["runs"])) == (tuner, runs) and row["problem"] in budgets
        ]
        within = sum(float(row["violation"]) <= budgets[row["problem"]] for row in own)
        return f"{within} of {len(own)}"

    line("Problem", "Settings", *(f"{tuner} {runs}" for tuner, runs in gaps))
    line("---", *["--:"] * (len(gaps) + 1))
    for problem in PROBLEMS:
        line(
            problem.name,
            len(problem.keys),
            *(
                f"{each[problem.name]:.2f}" if problem.name in each else ""
                for each in gaps.values()
            ),
        )
    line(
        "Median",
        "",
        *(
            f"{statistics.median(each.values()):.2f}" if len(each) == len(PROBLEMS) else ""
            for each in gaps.values()
        ),
    )
    line("Budget kept", "", *(kept(*column) for column in gaps))


def draw(rows: list[dict[str, str]], path: Path) -> None:
    data = "".join(
        f"{problem.name} {tuner} {runs} {gaps[problem.name]}\n"
        for problem in PROBLEMS
        for (tuner, runs), gaps in median_gaps(rows).items()
        if problem.name in gaps
    )
    names = " ".join(problem.name for problem in PROBLEMS)
    script = f"problems = '{names}'\n$gaps << END\n{data}END\n{(HERE / 'curves.gp').read_text()}"
    path.write_bytes(
        subprocess.run("gnuplot", input=script.encode(), check=True, stdout=subprocess.PIPE).stdout
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path, help="the CSV file")
    parser.add_argument("--program", default=str(HERE.parents[1] / "build/tirasim"))
    parser.add_argument("--tuners", nargs="*", default=list(TUNERS), choices=list(TUNERS))
    parser.add_argument("--runs", nargs="+", type=int, default=ALLOWANCES)
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--first-seed", type=int, default=1)
    parser.add_argument("--figure", type=Path, help="an SVG file for the curves")
    options = parser.parse_args()
    options.output.touch()
    with tempfile.TemporaryDirectory() as folder:
        for problem in PROBLEMS:
            measure(options, problem, Path(folder))
    print_table(read_rows(options.output))
    if options.figure:
        draw(read_rows(options.output), options.figure)


if __name__ == "__main__":
    main()
