"""Prove a condensed set's ids against the real harnesses, with their dummy models.

    python benchmarks/harness_ids.py --lm-eval PROGRAM --inspect PROGRAM

Each harness runs a local task with the arguments that `condense` printed. Its log must hold exactly
the chosen questions, each under its own id, and `predict` must find every one.
"""

import argparse
import json
import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

SIZE = 12
SUBJECTS = ("algebra", "logic", "music")
QUESTIONS = {
    "quiz": [f"{subject}/{number}" for subject in SUBJECTS for number in range(20)],
    "plain": [str(number) for number in range(60)],
    "riddles": [f"set[{number % 3}]/part {number}, easy" for number in range(30)]
    + [f"r-{number}" for number in range(15)]
    + [str(number) for number in range(1, 16)],
}
LM_EVAL_TASK = """
task: {task}
dataset_path: json
dataset_kwargs: {{data_files: {{test: {task}.jsonl}}}}
test_split: test
output_type: multiple_choice
doc_to_text: "{{{{own_id}}}}"
doc_to_choice: ["yes", "no"]
doc_to_target: 0
metric_list: [{{metric: acc}}]
"""
INSPECT_TASK = """
from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.model import ModelOutput, ModelUsage, get_model
from inspect_ai.scorer import includes

def answer(*arguments):
    # With usage given, the mock model needs no tokenizer.
    output = ModelOutput.from_content("mockllm", "yes")
    output.usage = ModelUsage(input_tokens=1, output_tokens=1, total_tokens=2)
    return output

@task
def riddles():
    samples = [Sample(input=i, target="yes" if len(i) % 2 else "no", id=i) for i in {ids!r}]
    model = get_model("mockllm/model", custom_outputs=answer)
    return Task(dataset=samples, scorer=includes(), model=model)
"""


def run(*command: object) -> str:
    offline = {"HF_HUB_OFFLINE": "1", "HF_DATASETS_OFFLINE": "1", "HF_HOME": "cache"}
    done = subprocess.run(
        list(map(str, command)), capture_output=True, text=True, env=os.environ | offline
    )
    if done.returncode:
        sys.exit(f"{command} failed:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
    return done.stdout


def evalshape(*arguments: object) -> str:
    return run(Path(sys.executable).with_name("evalshape"), *arguments)


def load_simulated_pools() -> None:
    random, rows = np.random.default_rng(0), []
    for benchmark, questions in QUESTIONS.items():
        for question, difficulty in zip(questions, random.normal(size=60), strict=True):
            passes = np.linspace(-2, 2, 12) + random.logistic(size=12) > difficulty
            rows += [(benchmark, f"m{n}", question, int(score)) for n, score in enumerate(passes)]
    columns = ["benchmark", "model", "question", "score"]
    pd.DataFrame(rows, columns=columns).to_csv("pools.csv", index=False)
    skills = [("quiz", question, question.split("/")[0]) for question in QUESTIONS["quiz"]]
    pd.DataFrame(skills, columns=["benchmark", "question", "skill"]).to_csv(
        "questions.csv", index=False
    )
    evalshape("run", "pools.csv", "questions.csv", "--no-fit", "--home", "home")


def printed_arguments(benchmark: str, start: str) -> str:
    printed = evalshape("condense", benchmark, "--size", SIZE, "--out", benchmark, "--home", "home")
    return next(line.split(" ... ")[1] for line in printed.splitlines() if f"{start} ..." in line)


def check(benchmark: str, asked: list[str]) -> None:
    chosen = json.loads(Path(benchmark).read_text())["questions"]
    assert sorted(asked) == sorted(chosen), (asked, chosen)
    (row,) = json.loads(evalshape("predict", benchmark, f"{benchmark}-logs", "--json"))
    assert row["n_answered"] == SIZE, row
    print(f"{benchmark}: ran the {SIZE} chosen questions; estimate {row['estimate']:.3f}")


def prove_lm_eval(program: Path) -> None:
    tasks = {f"quiz_{subject}": (subject, 20) for subject in SUBJECTS} | {"plain": (None, 60)}
    for task, (subject, count) in tasks.items():
        ids = [f"{subject}/{number}" if subject else str(number) for number in range(count)]
        documents = [json.dumps({"own_id": f"id {each}", "subject": subject}) for each in ids]
        Path(f"{task}.jsonl").write_text("\n".join(documents))
        Path(f"{task}.yaml").write_text(LM_EVAL_TASK.format(task=task))
    for benchmark in ("quiz", "plain"):
        arguments, logs = shlex.split(printed_arguments(benchmark, "lm-eval")), f"{benchmark}-logs"
        run(program, "--model", "dummy", "--include_path", ".", "--output_path", logs, *arguments)
        files = Path(logs).rglob("samples_*.jsonl")
        samples = [json.loads(line) for file in files for line in file.read_text().splitlines()]
        asked = [sample["doc"]["own_id"].removeprefix("id ") for sample in samples]
        assert [int(each.split("/")[-1]) for each in asked] == [s["doc_id"] for s in samples]
        check(benchmark, asked)


def prove_inspect(program: Path) -> None:
    Path("riddles.py").write_text(INSPECT_TASK.format(ids=QUESTIONS["riddles"]))
    command = "eval riddles.py --model mockllm/model --log-dir riddles-logs --log-format json"
    arguments = printed_arguments("riddles", "inspect eval")
    run("sh", "-c", f"{shlex.quote(str(program))} {command} {arguments}")
    (log,) = Path("riddles-logs").glob("*riddles*.json")
    check("riddles", [sample["input"] for sample in json.loads(log.read_text())["samples"]])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for flag in ("--lm-eval", "--inspect"):
        parser.add_argument(flag, type=lambda path: Path(path).absolute())
    programs = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        load_simulated_pools()
        if programs.lm_eval:
            prove_lm_eval(programs.lm_eval)
        if programs.inspect:
            prove_inspect(programs.inspect)
