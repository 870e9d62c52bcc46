import gzip
import unicodedata
from datetime import date

import pytest
import zstandard

CLEAN = "model,question,score\nada,007,1\nada,NA,0.25\nbéa,007,0\nbéa,NA,0.5\n"
OUTCOMES = {
    ("quiz", "ada", "007"): 1,
    ("quiz", "ada", "NA"): 0.25,
    ("quiz", "béa", "007"): 0,
    ("quiz", "béa", "NA"): 0.5,
}
VARIANTS = {
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "quoted decimal commas": CLEAN.replace("0.25", '"0,25"'),
    "tabs": CLEAN.replace(",", "\t"),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.encode("utf-16"),
    "UTF-16 without a mark": CLEAN.encode("utf-16-be"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "separate accents": unicodedata.normalize("NFD", CLEAN),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "title": "Results, final\n\n" + CLEAN,
    "padded title": "Results,,\n,,\nExported,2025-01-31,\n" + CLEAN,
    "comments": "# model, question and score\n" + CLEAN + "# end\n",
    "group names": "Who,What,How\n" + CLEAN,
    "separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "empty rows": CLEAN.replace("\n", "\n,,\n \n"),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "spaces": CLEAN.replace(",", " , "),
    "header case": CLEAN.replace("model,question,score", "MODEL, Question ,Score"),
    "header again": CLEAN.replace("béa,007", "model,question,score\nbéa,007"),
    "totals": CLEAN + "Total,,1.75\n",
    "words": CLEAN.replace(",1\n", ",Yes\n").replace(",0\n", ",FAIL\n"),
    "percent signs": CLEAN.replace("0.25", "25%").replace("0.5", "50 %").replace(",1\n", ",100%\n"),
    "exponents": CLEAN.replace("0.25", "2.5E-01"),
    "code fence": f"```csv\n{CLEAN}```\n",
    "Markdown": "".join(f"| {line.replace(',', ' | ')} |\n" for line in CLEAN.split()).replace(
        "|\n", "|\n|---|---|---|\n", 1
    ),
    "gzip": gzip.compress(CLEAN.encode("utf-16")),
    "zstd": zstandard.compress(CLEAN.encode()),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_hand_saved_table_reads_as_the_clean_one(read_content, variant):
    assert read_content(VARIANTS[variant]).outcomes == OUTCOMES


@pytest.mark.parametrize(
    "spelling",
    [
        "2024-03-14",
        "2024-03-14T23:30:00-05:00",
        "2024/3/14",
        "20240314",
        "14/03/2024",
        "3/14/24",
        "14.03.2024",
        "14 Mar 2024",
        "March 14th, 2024",
        "14-Mar-24",
        "Thu, 14 Mar 2024 10:00:00 GMT",
        "45365",
        "1710417600",
    ],
)
def test_date_spellings(read_content, spelling):
    (fact,) = read_content(f'model,date\nm,"{spelling}"\n', "models.csv").every("model_facts")
    assert fact.date == date(2024, 3, 14)


def test_day_or_month_first_is_never_guessed(read_content, refusal):
    def first_date(text, **flags):
        return read_content(text, "models.csv", **flags).every("model_facts")[0].date

    text = "model,date\nm,03/04/2024\n"
    assert "--date-order" in refusal(text, "models.csv")
    assert first_date(text, date_order="day-first") == date(2024, 4, 3)
    assert first_date(text + "n,12/25/2024\n") == date(2024, 3, 4)
    assert "line 2" in refusal(text + "n,12/25/2024\no,25/12/2024\n", "models.csv")
    assert "not a date" in refusal("model,date\nm,2024-02-30\n", "models.csv")


@pytest.mark.parametrize(
    ("text", "cost"),
    [
        ('model,cost\nm,"$1,200.50"\n', 1200.5),
        ('model,cost\nm,"1,200"\n', 1200),
        ("model,cost\nm,1.200\n", 1.2),
        ("model;cost\nm;1.200,5 €\n", 1200.5),
        ("model;cost\nm;1\u00a0200,5\n", 1200.5),
        ("model;cost\nm;1,200\nn;0,5\n", 1.2),
        ("model;cost\nm;1.200\nn;0,5\n", 1200),
    ],
)
def test_thousands_and_decimal_marks(read_content, text, cost):
    assert read_content(text, "models.csv").every("model_facts")[0].numbers == {"cost": cost}


@pytest.mark.parametrize("cell", ["1,200", "cheap", "3k", "-1"])
def test_a_doubtful_cost_is_refused(refusal, cell):
    assert "line 6" in refusal(f"model;cost\na;1\nb;2\nc;3\nd;4\nm;{cell}\n", "models.csv")
