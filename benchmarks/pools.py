"""Real pools of per-question results, as frames with a row a model and a column a question."""

import json
from pathlib import Path

import pandas as pd


def read_pool(path: Path) -> pd.DataFrame:
    """A wide CSV, a py-irt file or an eval-arena file, with the models in the file's order."""
    if path.suffix == ".csv":
        return pd.read_csv(path, index_col=0).astype(float)
    records = [json.loads(line) for line in path.read_text().splitlines()]
    if "responses" not in records[0]:
        return pd.DataFrame(records).pivot(index="model", columns="example_id", values="pass1")
    rows = {
        record["subject_id"]: {
            question: cell["successes"] / cell["trials"] if isinstance(cell, dict) else cell
            for question, cell in record["responses"].items()
        }
        for record in records
    }
    return pd.DataFrame.from_dict(rows, orient="index").astype(float)
