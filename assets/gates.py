"""The gates of the settings: every model that fits a pattern, held against a baseline."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from evalshape.build.analysis import Analysis, WarehouseView
from evalshape.errors import InputError, TooLittleData
from evalshape.settings.names import fits, readings_of
from evalshape.settings.suites import Gate
from evalshape.text import command_line
from evalshape.warehouse.gating import gate_sides
from evalshape.warehouse.selectors import variants_by_benchmark
from evalshape.warehouse.sides import READS, Side
from evalshape.warehouse.systems import System, systems_among

_FIGURES = ("verdict", "n_benchmarks", "n_questions", "difference", "sem", "ci_low", "ci_high")


def _gates(view: WarehouseView) -> dict[str, pd.DataFrame]:
    if not view.settings.gates:
        return {}
    systems = systems_among(variants_by_benchmark(view.connection))
    rows, parts, notices = [], [], []
    for number, gate in enumerate(view.settings.gates, start=1):
        candidates = [system for system in systems if _is_candidate(system, gate.candidates)]
        trouble = None if candidates else f"No model fits {gate.candidates!r} yet."
        try:
            judged = list(_judged(gate, candidates, view))
        except InputError as error:
            trouble = f"{error} Correct [[gates]] in evalshape.toml, or load the missing results."
            judged = [(_undecided(each.name, gate, trouble), None) for each in candidates]
        if trouble:
            message = f"Gate {number}, against {gate.baseline}, decides nothing. {trouble}"
            notices.append({"kind": "idle_gate", "message": message})
        settings = {"baseline": gate.baseline, "suite": gate.suite, "margin": gate.margin / 100}
        for row, benchmarks in judged:
            rows.append({"gate": number, **settings, **row})
            if benchmarks is not None:
                parts.append(benchmarks.assign(gate=number, candidate=row["candidate"]))
    return {
        "gate_results": pd.DataFrame(rows),
        "gate_benchmarks": pd.concat(parts) if parts else pd.DataFrame(),
        "notices": pd.DataFrame(notices),
    }


def _is_candidate(system: System, pattern: str) -> bool:
    return fits(system.name, pattern) or any(
        fits(system.base_model, name)
        and all(
            any(
                tag in each.tags and fits(each.tags[tag], value)
                for each in system.variants.values()
            )
            for tag, value in tags.items()
        )
        for name, tags in readings_of(pattern)
    )


def _judged(
    gate: Gate, candidates: list[System], view: WarehouseView
) -> Iterator[tuple[dict[str, Any], pd.DataFrame | None]]:
    """Raises `InputError` if the gate's baseline or suite is unknown."""
    baseline = Side.selected(view.connection, gate.baseline)
    for system in candidates:
        candidate = Side(system.name, view.connection, system.models)
        if candidate.models.items() <= baseline.models.items():
            continue
        try:
            result = gate_sides(candidate, baseline, view.settings, gate.suite, gate.margin / 100)
        except TooLittleData as reason:
            yield _undecided(candidate.name, gate, str(reason)), None
            continue
        row = {name: getattr(result, name) for name in _FIGURES}
        message = f"{result.message} `{_command(candidate.name, gate)}` gives the details."
        yield row | {"candidate": candidate.name, "message": message}, result.benchmarks


def _undecided(candidate: str, gate: Gate, reason: str) -> dict[str, Any]:
    message = f"{candidate} could not be held against {gate.baseline}. {reason}"
    return {"candidate": candidate, "verdict": "inconclusive", "message": message}


def _command(candidate: str, gate: Gate) -> str:
    margin = f"{gate.margin:g}" if "margin" in gate.model_fields_set else None
    return command_line("gate", [candidate, gate.baseline], {"suite": gate.suite, "margin": margin})


ANALYSES = [
    Analysis("gates", ("gate_results", "gate_benchmarks"), _gates, reads=READS, scope="everything")
]
