import gzip
import os
import pickle
import subprocess
import sys

import pytest

from evalshape.errors import InputError
from evalshape.readers import ReadError, ReadOptions
from evalshape.readers.registry import discover

TABLE = "model,question,score\nm,x,1\n"


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)


def found_in(folder, *paths, ignore=(), **flags):
    discovery = discover(paths or [folder], ReadOptions(**flags), ignore)
    return [str(found.unit.file.path.relative_to(folder)) for found in discovery.found]


def test_side_files_are_skipped_with_a_reason(tmp_path):
    side_files = {
        "README.md": "# Results\n",
        "run.log": "started\n",
        "notes.txt": "model, then question\n",
        "plot.png": b"\x89PNG\0\0",
        "config.json": '{\n "model": "m", // comment\n}',
        "usage.json": '{"model": "m", "score": 3}',
        "sweep.json": '[{"model": "m", "temperature": 0.5}]',
        "all_preds.jsonl": '{"instance_id": "x", "model_name_or_path": "m", "model_patch": ""}\n',
        "events.jsonl": '{"timestamp": 1, "level": "info", "message": "hi"}\n',
        "dataset.csv": "question,answer\nWhy?,4\n",
    }
    write(tmp_path, side_files | {"b/quiz.csv": TABLE, "a.csv.gz": gzip.compress(TABLE.encode())})
    assert found_in(tmp_path) == ["a.csv.gz", "b/quiz.csv"]
    skipped = discover([tmp_path], ReadOptions()).skipped
    assert {path.name for path, reason in skipped if reason} == set(side_files)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("empty.csv", ""),
        ("columns.csv", "a,b\nx,y\n"),
        ("unscored.csv", "model,question,answer\nm,x,B\n"),
        ("binary.csv", bytes(range(9)) * 50),
        ("cut.jsonl", '{"model": "m", "question": "x", "sco'),
        ("other.jsonl", '{"colour": "red"}\n'),
        ("cut.json", '{"results": [{"a": 1}, {"a"'),
        ("cut.parquet", "PAR1 and no more"),
        ("text.xlsx", "not a workbook"),
        ("cut.zip", b"PK\x03\x04"),
        ("cut.csv.gz", gzip.compress(TABLE.encode())[:-9]),
    ],
    ids=lambda value: str(value)[:12] if isinstance(value, str) else "",
)
def test_damaged_data_files_are_found_and_then_refused(tmp_path, read_paths, name, content):
    write(tmp_path, {name: content})
    with pytest.raises(ReadError, match=name) as caught:
        read_paths(tmp_path)
    assert "could not make sense" not in str(caught.value)


def test_a_file_named_directly_is_never_skipped(tmp_path, read_paths):
    write(tmp_path, {"README.md": "# Results\nNone yet\n", ".hidden": TABLE})
    with pytest.raises(ReadError, match="README"):
        read_paths(tmp_path / "README.md")
    assert read_paths(tmp_path / ".hidden").readers == ["long"]


def test_what_is_not_input_is_not_even_listed(tmp_path):
    names = [".git/a.csv", "b.csv.part", "~$c.xlsx", "d.crdownload", "old/e.csv", "in/quiz.csv"]
    homes = [
        "home/store/a.parquet",
        "home/generations/1.csv",
        "home/inbox/new.csv",
        "home/mine.csv",
    ]
    write(tmp_path, dict.fromkeys(names + homes, TABLE))
    (tmp_path / "in/loop").symlink_to(tmp_path)
    (tmp_path / "again").symlink_to(tmp_path / "in")
    (tmp_path / "dangling.csv").symlink_to(tmp_path / "absent")
    os.mkfifo(tmp_path / "pipe.csv")
    assert found_in(tmp_path, ignore=[tmp_path / "old"]) == ["home/mine.csv", "in/quiz.csv"]
    assert found_in(tmp_path, tmp_path / "home/inbox") == ["home/inbox/new.csv"]
    assert found_in(tmp_path, tmp_path / "in", tmp_path / "in/quiz.csv") == ["in/quiz.csv"]


def test_wrong_arguments(tmp_path):
    with pytest.raises(InputError, match="does not exist"):
        discover([tmp_path / "absent"], ReadOptions())
    with pytest.raises(InputError, match="Did you mean 'wide'"):
        discover([tmp_path], ReadOptions(reader="wode"))
    with pytest.raises(InputError, match="Did you mean 'score'"):
        discover([tmp_path], ReadOptions(columns={"scor": "x"}))


def test_a_name_is_part_of_the_identity_only_where_it_names_something(tmp_path):
    named = "benchmark,model,question,score\nb,m,x,1\n"
    board = "benchmark,model,score\nb,m,50\n"
    write(tmp_path, {"a.csv": TABLE, "b.csv": named, "c_2025-01-31.csv": board})
    found = pickle.loads(pickle.dumps(discover([tmp_path], ReadOptions()).found))
    assert [entry.unit.identity for entry in found] == ["a", "", "c_2025-01-31"]


def test_listing_and_discovering_files_import_no_heavy_library(tmp_path):
    write(tmp_path, {"quiz.csv": TABLE})
    code = (
        "import sys, evalshape.build.session;"
        "print({'numpy', 'pyarrow'} & set(sys.modules));"
        "from evalshape.readers import ReadOptions, registry;"
        "assert registry.discover([sys.argv[1]], ReadOptions()).found;"
        "print({'pandas', 'duckdb', 'dagster'} & set(sys.modules))"
    )
    output = subprocess.run([sys.executable, "-c", code, tmp_path], capture_output=True, text=True)
    assert output.stdout == "set()\nset()\n", output.stderr
