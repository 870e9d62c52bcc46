"""Which tables a SQL model reads."""

import logging
from pathlib import Path

import sqlglot
from sqlglot import exp

from evalshape.errors import EvalshapeError


def tables_read_by(sql: str, file: Path) -> tuple[str, ...]:
    logging.getLogger("sqlglot").setLevel(logging.ERROR)
    try:
        parsed = sqlglot.parse(sql, read="duckdb")
    except sqlglot.errors.SqlglotError as error:
        first = (getattr(error, "errors", None) or [{}])[0]
        place = f", line {first['line']}" if first else ""
        problem = first.get("description", error)
        raise EvalshapeError(f"{file}{place}: {problem}. Mend the SQL.") from None
    statements = [each for each in parsed if each and not isinstance(each, exp.Semicolon)]
    if len(statements) != 1 or not isinstance(statements[0], exp.Query):
        raise EvalshapeError(
            f"{file}: a SQL model is exactly one SELECT. Remove the other statements, and write"
            " a PIVOT as SELECT * FROM (PIVOT ...)."
        )
    read = {
        table.name.lower()
        for table in statements[0].find_all(exp.Table)
        if isinstance(table.this, exp.Identifier) and not _names_a_step(table)
    }
    return tuple(sorted(read))


def _names_a_step(table: exp.Table) -> bool:
    """Whether the name means a CTE here: `WITH scores AS (FROM scores)` reads the real table."""
    if table.db:
        return False
    inside = None
    node = table.parent
    while node is not None:
        if isinstance(node, exp.CTE):
            inside = node
        for clause in (child for child in node.iter_expressions() if isinstance(child, exp.With)):
            for step in clause.expressions:
                if step is inside and not clause.recursive:
                    break
                if step.alias.lower() == table.name.lower():
                    return True
        node = node.parent
    return False
