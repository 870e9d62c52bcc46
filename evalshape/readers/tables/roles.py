"""What a column is for, going by its name."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Mapping, Sequence
from functools import lru_cache

from evalshape.errors import unknown_name

# Within a role, an earlier name wins. Case, spaces and punctuation do not count.
_SPELLINGS = {
    "benchmark": "benchmark benchmark_id benchmark_name bench dataset dataset_name dataset_id "
    "eval evaluation evaluation_name suite test_set scenario",
    "model": "model model_name model_id model_name_or_path models llm fullname system system_name "
    "system_id agent agent_name submission subject_id model_version checkpoint engine",
    "question": "question_id qid item_id problem_id instance_id example_id task_id doc_id "
    "prompt_id case_id test_id test_case_id query_id sample_id question item problem instance "
    "example test_case sample doc case test id uid idx index",
    "score": "score correct is_correct passed pass pass@1 pass_at_1 resolved is_resolved solved "
    "success is_success acc accuracy exact_match em acc_norm correctness pass_rate success_rate "
    "resolve_rate f1 f1_score reward win_rate",
    "successes": "successes n_successes num_successes n_correct num_correct n_passed num_passed",
    "trials": "trials n_trials num_trials n_attempts num_attempts attempts n_samples num_samples",
    "attempt": "attempt attempt_id epoch trial trial_id repeat repetition seed run run_id rollout",
    "metric": "metric metric_name scorer",
    "split": "split",
    "cluster": "cluster cluster_id group group_id passage_id repo repository",
    "skill": "skill subject category topic subtask subset domain",
    "weight": "weight",
    "text": "text question_text prompt input",
    "date": "date release_date released model_date submission_date submitted submitted_at "
    "publication_date published eval_date evaluation_date run_date created created_at",
    "snapshot": "snapshot snapshot_date as_of stated_at",
    "cost": "cost cost_usd usd price",
    "latency": "latency latency_s latency_seconds",
    "sem": "sem stderr std_err standard_error se",
    "n_questions": "n_questions num_questions questions n n_items n_examples",
}
ROLES = tuple(_SPELLINGS)
_NOT_A_LETTER = re.compile(r"[\W_]+")
_UNIT = re.compile(r"\s*[(\[][^()\[\]]*[)\]]\s*$")


@lru_cache(maxsize=65536)
def key(name: str) -> str:
    return _NOT_A_LETTER.sub("", unicodedata.normalize("NFKC", name).casefold())


def keys(names: str) -> tuple[str, ...]:
    return tuple(map(key, names.split()))


def without_unit(name: str) -> str:
    return _UNIT.sub("", name) or name


_RANKS = {
    spelling: (role, rank)
    for role, spellings in _SPELLINGS.items()
    for rank, spelling in enumerate(keys(spellings))
}
_WITH_UNITS = {"score", "cost", "latency", "date", "weight", "sem"}
VAGUE_SCORES = keys("value result outcome grade verdict status response")
"""Taken for the score only where no column has a clearer name."""
TASK = keys("task task_name")
"""A benchmark in some tables, a question in others."""
BARE_IDS = keys("id uid idx index")
"""These do not say what they identify."""
AGENT = keys("agent agent_name scaffold")
SUMMARIES = keys("total totals grand_total sum mean average avg overall mean_score average_score")


def check_column_roles(columns: Mapping[str, str]) -> None:
    for role in columns:
        if role not in ROLES:
            raise unknown_name("--column role", role, ROLES)


def role_of(name: str) -> tuple[str, int] | None:
    """The role that a column's name suggests, and the name's rank within that role."""
    if known := _RANKS.get(key(name)):
        return known
    known = _RANKS.get(key(without_unit(name))) if name.endswith((")", "]")) else None
    return known if known and known[0] in _WITH_UNITS else None


def candidates(names: Sequence[str]) -> dict[str, list[int]]:
    """For each role that occurs, the positions of its columns, the best first."""
    ranked = sorted(
        (known[1], position, known[0])
        for position, name in enumerate(names)
        if (known := role_of(name))
    )
    by_role: dict[str, list[int]] = {}
    for _, position, role in ranked:
        by_role.setdefault(role, []).append(position)
    return by_role
