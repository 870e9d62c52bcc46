from datetime import UTC, date, datetime

import pytest

STATED = {("MMLU", "ada"): 0.855, ("MMLU", "bea"): 0.6, ("GSM8K", "ada"): 0.905}


@pytest.mark.parametrize(
    "text",
    [
        "model,MMLU,GSM8K\nada,85.5,90.5\nbea,60,-\n",
        "model,MMLU,GSM8K\nada,0.855,0.905\nbea,0.6,\n",
        "Model;MMLU (%);GSM8K (%)\nada;85,5;90,5\nbea;60,0;n/a\n",
        "Model,MMLU,GSM8K\nada,85.5% ± 0.4,**90.5%**\nbea,60%*,\n",
        "Rank,Name,Average,#Params (B),Likes,Open,MMLU,GSM8K\n"
        "1,ada,88,70,3,yes,85.5,90.5\n2,bea,60,7,40,no,60,\n",
        "id,model,Score,Context,MMLU,GSM8K\n1,ada,88,8192,85.5,90.5\n2,bea,60,4096,60,\n",
        "benchmark,model,score\nMMLU,ada,85.5\nMMLU,bea,60\nGSM8K,ada,90.5\nAverage,ada,88\n",
        "model,task,accuracy\nada,MMLU,0.855\nbea,MMLU,0.6\nada,GSM8K,0.905\n",
        "Benchmark,ada,bea\nMMLU,85.5,60\nGSM8K,90.5,\nAverage,88,60\n",
        ",ada,bea\nMMLU,85.5,60\nGSM8K,90.5,\n",
    ],
)
def test_leaderboards_of_every_shape(read_content, text):
    loaded = read_content(text)
    assert (loaded.readers, loaded.stated, loaded.rows) == (["leaderboard"], STATED, [])


def test_other_numbers_and_dates_describe_the_models(read_content):
    loaded = read_content(
        "model,MMLU,#Params (B),Elo,Cost ($),Release Date\nada,85.5,70,1250,2.5,2024-05-01\n"
    )
    (fact,) = loaded.every("model_facts")
    assert (fact.benchmark, fact.date) == ("MMLU", date(2024, 5, 1))
    assert fact.numbers == {"params_b": 70, "elo": 1250, "cost": 2.5}


def test_raw_columns_come_before_normalised_ones(read_content):
    raw, normalised = read_content("model,GPQA,GPQA Raw\nada,17.9,0.38\n").every("reported_scores")
    assert (raw.benchmark, raw.score, raw.is_accuracy) == ("GPQA", 0.38, True)
    assert (normalised.metric, normalised.score, normalised.is_accuracy) == (
        "normalised",
        0.179,
        False,
    )


def test_win_rates_are_not_accuracies(read_content):
    scores = read_content("model,win_rate\nada,61.2\nbea,40.1\n").every("reported_scores")
    assert [score.is_accuracy for score in scores] == [False, False]


def test_rounding_allows_for_dropped_zeros(read_content):
    scores = read_content("model,MMLU\na,85.25\nb,60.1\nc,40.75\nd,33.333\n").every(
        "reported_scores"
    )
    assert [score.rounding for score in scores] == pytest.approx([5e-5, 5e-5, 5e-5, 5e-6])


def test_stated_errors_and_sizes(read_content):
    (score,) = read_content("model,score,stderr,n\nada,85.5,1.5,500\n").every("reported_scores")
    assert (score.benchmark, score.sem, score.n_questions) == ("quiz", 0.015, 500)


def test_snapshots_share_a_benchmark_and_keep_their_dates(read_content):
    (score,) = read_content("model,score\nada,85.5\n", "quiz_2025_04_25.csv").every(
        "reported_scores"
    )
    assert (score.benchmark, score.stated_at) == ("quiz", datetime(2025, 4, 25, tzinfo=UTC))
    history = read_content("model,score,as_of\nada,80,2025-01-01\nada,85,2025-02-01\n")
    assert [score.stated_at.month for score in history.every("reported_scores")] == [1, 2]


def test_a_repeated_model_keeps_its_latest_row_or_is_told_apart(read_content):
    text = (
        "model,precision,MMLU,date\n"
        "ada,4bit,70.5,2024-01-01\nada,fp16,75.5,2024-02-01\nbea,fp16,9,\n"
    )
    loaded = read_content(text)
    assert loaded.stated == {("MMLU", "ada"): 0.755, ("MMLU", "bea"): 0.09}
    assert "more than once" in loaded.notes
    apart = read_content(text, columns={"model": "model+precision"})
    assert apart.stated["MMLU", "ada + 4bit"] == 0.705


def test_subjects_without_a_total_are_benchmarks(read_content):
    text = "model,subject,score\nada,art,80\nada,law,60\n"
    assert read_content(text).stated == {("quiz/art", "ada"): 0.8, ("quiz/law", "ada"): 0.6}
    scores = read_content(text + "ada,overall,70\n").every("reported_scores")
    assert [score.skill for score in scores] == ["art", "law", None]


def test_a_column_under_one_among_percentages_names_its_flag(read_content, refusal):
    text = "model,MMLU,HardBench\nada,85.5,0.8\nbea,60,0.4\n"
    assert "--scale" in refusal(text)
    assert read_content(text, scale="percent").stated["HardBench", "ada"] == 0.008
    mixed = read_content(text, scale="fraction").stated
    assert (mixed["HardBench", "ada"], mixed["MMLU", "ada"]) == (0.8, 0.855)
    assert read_content(text + "cy,90,2.5\n").stated["HardBench", "ada"] == 0.008


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("model,MMLU\na,0.8\nb,0.7\nc,7.5\n", "line 4"),
        ("model,MMLU\na,80\nb,70\nc,750\n", "line 4"),
        ("model,MMLU\na,80\nb,70\nc,soon\n", "line 4"),
        ("model,MMLU,MMLU\na,80,70\n", "two columns"),
        ("benchmark,model,bleu,rouge\nwmt,a,30.5,40.5\n", "--column score=NAME"),
        ("benchmark,task,model,score\nb,add,m,0.5\nb,sort,m,0.25\n", "--reader long"),
    ],
)
def test_bad_leaderboards_are_refused(refusal, text, expected):
    assert expected in refusal(text)


def test_a_leaderboard_in_a_json_document_is_found_in_a_folder(tmp_path, read_paths):
    (tmp_path / "board.json").write_text(
        '{"updated": "today", "models": [{"model": "ada", "scores": {"MMLU": 85.5, "GSM8K": 90.5}},'
        '{"model": "bea", "scores": {"MMLU": 60}}]}'
    )
    assert read_paths(tmp_path).stated == STATED


def test_a_leaderboard_without_any_score_is_refused(refusal):
    assert "holds no results" in refusal("model,MMLU\nada,\n", reader="leaderboard")
