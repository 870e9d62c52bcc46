"""The settings and the shared rules, as temporary tables and macros for the SQL models."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from evalshape.build.store_inputs import create_temporary
from evalshape.rules import MACROS
from evalshape.settings import Settings
from evalshape.settings.names import Selector, as_regex, question_pattern, readings_of
from evalshape.sqltext import literal
from evalshape.store.store import Store
from evalshape.warehouse.catalog import SQL_FOLDER

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_TAGS = "tags STRUCT(key TEXT, value TEXT)[]"


def attach_settings(connection: DuckDBPyConnection, store: Store, settings: Settings) -> None:
    """Call after `attach_store`."""
    _create_macros(connection, settings)
    aliases = settings.aliases.model_dump(exclude={"questions"})
    create_temporary(
        connection,
        "settings_aliases",
        "kind TEXT, old_name TEXT, new_name TEXT",
        [(kind, *pair) for kind, names in aliases.items() for pair in names.items()],
    )
    create_temporary(
        connection,
        "settings_pools",
        f"pool TEXT, selector TEXT, pattern TEXT, {_TAGS}",
        [
            (pool, text, as_regex(reading.name), _tag_list(reading))
            for pool, members in settings.pools.items()
            for text in members
            for reading in readings_of(text)
        ],
    )
    withdrawals = connection.execute(
        "SELECT benchmark, model, last_file_id FROM ledger_forgotten_models"
    ).fetchall()
    create_temporary(
        connection,
        "settings_withdrawals",
        f"benchmark TEXT, selector TEXT, last_file_id BIGINT, name TEXT, {_TAGS}",
        [(*row, each.name, _tag_list(each)) for row in withdrawals for each in readings_of(row[1])],
    )
    create_temporary(
        connection,
        "settings_benchmarks",
        "benchmark TEXT, metric TEXT, reruns TEXT, digest TEXT, is_in_file BOOLEAN,"
        " question_aliases TEXT",
        _benchmark_rows(store, settings),
    )


def _benchmark_rows(store: Store, settings: Settings) -> list[tuple[Any, ...]]:
    aliases = settings.aliases
    choices = {
        aliases.benchmarks.get(benchmark, benchmark): metric
        for benchmark, metric in store.ledger.execute("SELECT * FROM metric_choices")
    }
    spellings = {of: json.dumps(own) for of, own in aliases.questions_by_benchmark().items() if own}
    general = settings.model_dump_json(include={"reruns", "pools", "flags", "variants"})
    digest = general + str(aliases.metrics)
    rows: list[tuple[Any, ...]] = [
        (None, None, settings.reruns, digest, False, spellings.get(None))
    ]
    for name in filter(None, {*choices, *settings.benchmarks, *spellings}):
        own = settings.for_benchmark(name)
        metric = own.metric or choices.get(name)
        is_in_file = name in settings.benchmarks or name in spellings
        rows.append(
            (name, metric, own.reruns, own.model_dump_json(), is_in_file, spellings.get(name))
        )
    return rows


def _create_macros(connection: DuckDBPyConnection, settings: Settings) -> None:
    # Ignoring `task` ignores that of each subject too, as in `task@anatomy`.
    ignored = f"({'|'.join(map(as_regex, settings.variants.ignore))})(@.*)?"
    by_benchmark = settings.aliases.questions_by_benchmark()
    general = _respelling(by_benchmark.pop(None), otherwise="id")
    own = "".join(
        f" WHEN benchmark = {literal(name)} THEN {_respelling(aliases, otherwise=general)}"
        for name, aliases in by_benchmark.items()
    )
    connection.execute(
        f"{MACROS}{(SQL_FOLDER / 'macros.sql').read_text()}"
        f"CREATE TEMP MACRO is_ignored(tag) AS regexp_full_match(tag, {literal(ignored)});"
        " CREATE TEMP MACRO aliased_question(benchmark, id) AS"
        f" {f'CASE{own} ELSE {general} END' if own else general}"
    )


def _respelling(aliases: Mapping[str, str], otherwise: str) -> str:
    """SQL for what the question `id` is called. A whole id goes before a pattern."""
    if not aliases:
        return otherwise
    olds, news = (", ".join(map(literal, ids)) for ids in (aliases, aliases.values()))
    choices = [f"[{news}][list_position([{olds}], id)]"]
    for old, new in aliases.items():
        if found := question_pattern(old, new):
            pattern, replacement = map(literal, found)
            replaced = f"regexp_replace(id, {pattern}, {replacement})"
            choices.append(f"if(regexp_matches(id, {pattern}), {replaced}, NULL)")
    return f"coalesce({', '.join(choices)}, {otherwise})"


def _tag_list(selector: Selector) -> list[dict[str, str]]:
    return [{"key": key, "value": value} for key, value in selector.tags.items()]
