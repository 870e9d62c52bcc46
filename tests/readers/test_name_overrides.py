HEADER = "benchmark,model,question,score,skill,cost\n"


def test_names_are_replaced_everywhere(read_content):
    loaded = read_content(HEADER + "b,m,x,1,art,2\n", benchmark="B", model="M")
    assert loaded.outcomes == {("B", "M", "x"): 1}
    assert [(fact.benchmark, fact.model) for fact in loaded.every("model_facts")] == [("B", "M")]
    assert [fact.benchmark for fact in loaded.every("question_facts")] == ["B"]
    assert read_content("model,MMLU\nm,50\n", benchmark="B", model="M").stated == {("B", "M"): 0.5}


def test_different_models_are_not_merged(refusal):
    assert "--model would merge" in refusal(HEADER + "b,m,x,1,,\nb,n,y,1,,\n", model="M")


def test_benchmarks_are_joined_only_if_their_questions_stay_apart(read_content, refusal):
    joined = read_content(HEADER + "a,m,x,1,,\nb,m,y,0,,\n", benchmark="B")
    assert joined.outcomes == {("B", "m", "x"): 1, ("B", "m", "y"): 0}
    assert "question 'x'" in refusal(HEADER + "a,m,x,1,,\nb,m,x,0,,\n", benchmark="B")
    assert "--benchmark would merge" in refusal("model,MMLU,GSM8K\nm,50,60\n", benchmark="B")


def test_a_list_of_models_is_left_as_it_is(read_content):
    facts = read_content("model,cost\nm,1\nn,2\n", "models.csv", model="M").every("model_facts")
    assert [fact.model for fact in facts] == ["m", "n"]
