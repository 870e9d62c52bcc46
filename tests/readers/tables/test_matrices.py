import json

import pytest

OUTCOMES = {
    ("quiz", "gpt-x", "q1"): 1,
    ("quiz", "gpt-x", "q2"): 0,
    ("quiz", "llama-y", "q1"): 0.5,
    ("quiz", "llama-y", "q2"): 1,
}


@pytest.mark.parametrize(
    "text",
    [
        "model,q1,q2\ngpt-x,1,0\nllama-y,0.5,1\n",
        ",q1,q2\ngpt-x,1,0\nllama-y,0.5,1\n",
        '"q1","q2"\n"gpt-x",1,0\n"llama-y",0.5,1\n',
        ",model,q1,q2\n0,gpt-x,1,0\n1,llama-y,0.5,1\n",
        "question,gpt-x,llama-y\nq1,True,0.5\nq2,False,1\n",
        "id,gpt-x,llama-y\nq1,1,0.5\nq2,0,1\n",
        "model,q1,q2,Average\ngpt-x,1,0,0.5\nllama-y,0.5,1,0.75\nMean,0.75,0.5,0.625\n",
        "model,params,q1,q2,score\ngpt-x,70,1,0,0.5\nllama-y,8,0.5,1,0.75\n",
        "question,answer,gpt-x,llama-y\nq1,yes,1,0.5\nq2,no,0,1\nTotal,,1,1.5\n",
        "Model;q1;q2\ngpt-x;100%;0%\nllama-y;50%;100%\n",
    ],
)
def test_matrices_in_either_direction(read_content, text):
    loaded = read_content(text)
    assert (loaded.readers, loaded.outcomes) == (["wide"], OUTCOMES)


def test_rows_without_ids_are_numbered(read_content):
    loaded = read_content("ada,bea\n1.00,0\n0.0,0\n1,1\n")
    assert [loaded.outcomes["quiz", "ada", number] for number in "012"] == [1, 0, 1]
    assert "numbered" in loaded.notes


def test_numbered_questions_in_the_header(read_content):
    assert read_content(",0,1,2\nada,1,0,0\nbea,1,1,0\n").outcomes["quiz", "bea", "1"] == 1


def test_an_unclear_direction_names_its_flag(read_content, refusal):
    text = ",oak,elm\nred,1,0\nblue,1,1\n"
    assert "--models-in" in refusal(text)
    assert read_content(text, models_in="rows").outcomes["quiz", "red", "elm"] == 0
    assert read_content(text, models_in="columns").outcomes["quiz", "elm", "red"] == 0


def test_matrix_or_leaderboard_names_its_flag(read_content, refusal):
    text = "model,a,b\nm,0.5,0.7\nn,0.2,1\n"
    assert "--reader wide or --reader leaderboard" in refusal(text)
    assert read_content(text, reader="wide").outcomes["quiz", "m", "b"] == 0.7
    assert read_content(text, reader="leaderboard").stated["b", "m"] == 0.7


@pytest.mark.parametrize("slip", ["7", "l"])
def test_one_bad_cell_does_not_change_what_the_table_is(refusal, slip):
    assert "line 3, column 'sort'" in refusal(f"model,add,sort\nm,1,0\nn,1,{slip}\no,0,0\n")


def test_empty_cells_are_missing(read_content):
    rows = read_content("model,q1,q2\nm,,1\n").rows
    assert [(row["score"], bool(row["missing_reason"])) for row in rows] == [
        (None, True),
        (1, False),
    ]


def test_a_question_may_be_named_like_a_summary(read_content):
    assert ("quiz", "m", "mean") in read_content("model,sort,mean\nm,1,0\nn,1,1\n").outcomes
    assert ("quiz", "m", "sum") in read_content("question,m,n\nsort,1,0\nsum,1,1\n").outcomes


def test_columns_that_describe_the_rows(read_content):
    by_model = read_content("benchmark,model,cost,q1,q2\nb,m,0.5,1,0\n")
    assert set(by_model.outcomes) == {("b", "m", "q1"), ("b", "m", "q2")}
    assert by_model.every("model_facts")[0].numbers == {"cost": 0.5}
    by_question = read_content("question,subject,m,n\n0,art,1,0\n0,law,0,0\n")
    assert [fact.question for fact in by_question.every("question_facts")] == ["art/0", "law/0"]


@pytest.mark.parametrize(
    "text",
    [
        "who,question,ok\nada,x,1\nada,y,0\n",
        "who,question,ok,sure\nada,x,1,1\nada,y,0,1\nbea,x,1,0\nbea,y,0,1\n",
        "who,question,ok,sure\ngpt-x,x,1,1\ngpt-x,y,0,1\n",
    ],
)
def test_a_long_table_with_unusual_names_is_not_a_matrix(refusal, text):
    assert "--column model=NAME" in refusal(text)


def py_irt(*responses):
    lines = ({"subject_id": f"m{n}", "responses": r} for n, r in enumerate(responses))
    return "\n".join(map(json.dumps, lines))


def test_py_irt_responses(read_content):
    loaded = read_content(py_irt({"a": 1, "b": 0}, {"b": True, "c": None}), "quiz.jsonlines")
    assert loaded.readers == ["py-irt"]
    assert loaded.outcomes == {
        ("quiz", "m0", "a"): 1,
        ("quiz", "m0", "b"): 0,
        ("quiz", "m1", "b"): 1,
    }


def test_py_irt_successes_and_trials(read_content):
    rows = read_content(py_irt({"a": {"successes": 1, "trials": 4}, "b": 1}), "quiz.jsonl").rows
    assert [(row["score"], row["n_attempts"]) for row in rows] == [(0.25, 4), (1, 1)]


@pytest.mark.parametrize("response", [2, "odd", [1], {"successes": 5, "trials": 4}, {"trials": 4}])
def test_a_bad_py_irt_response_names_its_line_and_question(refusal, response):
    assert "line 2, question 'b'" in refusal(py_irt({"a": 1}, {"b": response}), "quiz.jsonl")


def test_a_row_of_words_is_not_taken_for_the_header(read_content):
    text = ",gpt-x,llama-y\nq1,correct,wrong\nq2,passed,passed\nsample,solved,solved\n"
    assert len(read_content(text).outcomes) == 6
