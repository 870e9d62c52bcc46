"""What the names of models, questions, benchmarks and other columns look like."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence

from evalshape.readers.tables.roles import SUMMARIES, key, without_unit

_MODEL = re.compile(
    r"gpt|claude|llama|gemini|gemma|mi[sx]tral|qwen|deepseek|falcon|pythia|grok|sonnet|haiku|opus"
    r"|davinci|vicuna|olmo|bloom|kimi|instruct(?!ion)|chat\b|finetun|baseline|checkpoint|ckpt"
    r"|(^|[\W_])(models?|systems?|agents?|llm)(\d|[\W_]|$)"
    r"|(^|[\W_])(phi|yi|glm|opt)-\d|(^|[\W_])\d+(\.\d+)?b([\W_]|$)|^o[134](-|$)|^m\d+$"
)
_QUESTION = re.compile(
    r"(q|question|item|i|problem|p|ex|example|sample|doc|case|id)?[\W_]*\d+[a-z]?"
)
_BENCHMARK = re.compile(
    r"bench|eval|mmlu|gsm|hellaswag|winogrande|gpqa|bbh|musr|mbpp|aime|mmmu|squad|lambada|boolq"
    r"|qa([\W_]|$)|(^|[\W_])(arc|math|drop|hle|glue)([\W_]|$)"
)
_ABOUT_A_MODEL = re.compile(
    r"(^|[\W_])(n?params?|parameters?|size|likes?|downloads?|stars?|votes?|rank|ranking|position|elo"
    r"|rating|tokens?|flops?|compute|price|cost|usd|latency|speed|throughput|seconds|duration|runtime"
    r"|co2|year|temperature|seed|shots?|n_?shot|version|vram|gb|ci|std|stdev|stderr|sem|se|variance"
    r"|count|num|n|mt[\W_]?bench|perplexity|ppl|loss|steps?|epochs?)([\W_]|$)"
    r"|^(context|time|memory|length|index|id|no|#)$|context[\W_]?(length|window)|^hub\b|[$❤]"
)
_SUMMARY = re.compile(r"(^|[\W_])(average|avg|mean|overall|total)([\W_]|$)")
_NOT_AN_ACCURACY = re.compile(
    r"win[\W_]?rate|normali[sz]ed|alpaca[\W_]?eval|arena|truthful|bleu|rouge|chrf|(^|[\W_])(f1|mc2|auc|ndcg|mrr)"
    r"([\W_]|$)|(avg|mean)@"
)


def _plain(name: str) -> str:
    return name.casefold().replace("₂", "2").strip()


def model_share(names: Sequence[str]) -> float:
    return _share(_MODEL, names)


def benchmark_share(names: Sequence[str]) -> float:
    return _share(_BENCHMARK, names)


def _share(pattern: re.Pattern[str], names: Sequence[str]) -> float:
    return sum(bool(pattern.search(_plain(name))) for name in names[:500]) / max(
        1, len(names[:500])
    )


def are_question_ids(names: Sequence[str]) -> bool:
    """Plain numbers, or numbers after a word such as q or item."""
    return sum(bool(_QUESTION.fullmatch(_plain(name))) for name in names[:500]) > 0.7 * len(
        names[:500]
    )


def are_numbered(names: Sequence[str]) -> bool:
    """Few stems with many numbers, as in HumanEval/0 or django__django-11099."""
    stems = Counter(re.sub(r"\d+$", "", name) for name in names[:500] if name[-1:].isdigit())
    return len(names) > 1 and sum(n for n in stems.values() if n > 1) > 0.8 * len(names[:500])


def is_summary(name: str) -> bool:
    return key(without_unit(name)) in SUMMARIES


def is_average(name: str) -> bool:
    """Also "Coding Average": a mean of other columns, not a benchmark."""
    return is_summary(name) or bool(_SUMMARY.search(re.sub(r"\(.*\)|\w+@\d+", "", _plain(name))))


def is_about_a_model(name: str) -> bool:
    """A number that is not a score, such as a size, a price or a rank."""
    plain = re.sub(r"\(?\d+[- _]?shots?\)?|\(n ?= ?\d+\)", "", _plain(name))
    return bool(_ABOUT_A_MODEL.search(plain.strip()))


def is_accuracy(name: str) -> bool:
    return not _NOT_AN_ACCURACY.search(_plain(name))
