"""The kinds of alert, most urgent first."""

KINDS = (
    "run_failed",
    "saturation",
    "plateau",
    "quarantine",
    "stale_source",
    "floor",
    "ceiling",
    "score_mismatch",
    "question_conflict",
    "model_conflict",
    "user_check",
)

# The table on which each kind's check is shown. A failed run is no check's verdict.
TABLE_OF_KIND = {
    "saturation": "benchmarks",
    "plateau": "saturation",
    "quarantine": "files",
    "stale_source": "alerts",
    "floor": "geometry",
    "ceiling": "geometry",
    "score_mismatch": "score_checks",
    "question_conflict": "conflicts",
    "model_conflict": "conflicts",
    "user_check": "alerts",
}
