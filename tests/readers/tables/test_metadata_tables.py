from datetime import date

import pytest

from evalshape.readers import ModelFact, QuestionFact


def test_a_models_table(read_content):
    loaded = read_content(
        "Model,benchmark,Date,Cost (USD),latency,Params B,vendor\n"
        "ada,,2025-01-31,1.5,250 ms,70,acme\nbea,quiz,,,2 s,,acme\n",
        "quiz.models.csv",
    )
    assert loaded.dumps[0].is_metadata
    assert loaded.every("model_facts") == [
        ModelFact("ada", None, date(2025, 1, 31), {"cost": 1.5, "latency": 0.25, "params_b": 70}),
        ModelFact("bea", "quiz", None, {"latency": 2}),
    ]


def test_a_questions_table_takes_its_benchmark_from_a_column_or_its_name(read_content, refusal):
    expected = [QuestionFact("quiz", "007", "p1", "art", 2, "Why?")]
    text = "question,cluster,skill,weight,text\n007,p1,art,2,Why?\n"
    assert read_content(text, "quiz.questions.csv").every("question_facts") == expected
    named = "benchmark," + text.replace("\n007", "\nquiz,007")
    assert read_content(named, "questions.csv").every("question_facts") == expected
    assert "--benchmark" in refusal(text, "questions.csv")


def test_results_in_a_file_named_models_are_results(read_content):
    assert read_content("model,question,score\nm,x,1\n", "models.csv").readers == ["long"]


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("models.csv", "model,cost\na,1\na,2\n", "line 3"),
        ("models.csv", "model,cost\na,cheap\nb,2\n", "line 2"),
        ("models.csv", "model,vendor\na,acme\n", "no date or number"),
        ("b.questions.csv", "question,skill\nx,art\nx,law\n", "line 3"),
        ("b.questions.csv", "question,weight\nx,-1\n", "negative"),
        ("b.questions.csv", "question,colour\nx,red\n", "--column skill=NAME"),
    ],
)
def test_bad_metadata_is_refused(refusal, name, text, expected):
    assert expected in refusal(text, name)
