import gzip
import math
import os

import msgspec
import pytest
import zstandard

from evalshape.readers import ReadError, SourceFile, limits

LINES = '{"a": "é"}\n\n{"a": NaN}\n'


@pytest.fixture
def source(tmp_path):
    def save(content, name="log.jsonl"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return SourceFile(tmp_path / name)

    return save


@pytest.mark.parametrize(
    "content",
    [
        LINES,
        LINES.replace("\n", "\r"),
        LINES.encode("utf-8-sig"),
        LINES.encode("utf-16"),
        LINES.encode("cp1252"),
        gzip.compress(LINES.encode(), mtime=0),
        b"".join(zstandard.compress(line.encode()) for line in LINES.splitlines(True)),
    ],
    ids=["plain", "CR", "BOM", "UTF-16", "Windows-1252", "gzip", "zstd frames"],
)
def test_json_lines_however_they_were_saved(source, content):
    (first, text), (second, number) = source(content).json_lines()
    assert (first, text, second) == (1, {"a": "é"}, 3)
    assert math.isnan(number["a"])


def test_typed_decoding_keeps_infinity_and_names_a_wrong_line(source):
    class Record(msgspec.Struct):
        a: float

    records = source('{"a": -Infinity}\n{"a": "x"}\n').json_lines(Record)
    assert next(records) == (1, Record(-math.inf))
    with pytest.raises(ReadError, match=r"line 2.*\$\.a"):
        next(records)


@pytest.mark.parametrize("compress", [gzip.compress, zstandard.compress])
def test_compressed_data_that_is_cut_short_is_an_error(source, compress):
    with pytest.raises(ReadError, match="cut short"):
        source(compress(LINES.encode() * 20_000)[:-3]).read_bytes()


def test_limits_on_lines_and_nesting(source, monkeypatch):
    assert source("[" * limits.MAX_JSON_DEPTH + "]" * limits.MAX_JSON_DEPTH).json()
    with pytest.raises(ReadError, match="nested"):
        source("[" * 200_000).json()
    monkeypatch.setattr(limits, "MAX_LINE_BYTES", 100)
    with pytest.raises(ReadError, match=r"line 2.*limit"):
        list(source("1\n" + "2" * 200).lines())


def test_neighbours_include_compressed_forms(source):
    file, packed = source("", "results_1.json"), source("", "samples_1.jsonl.gz")
    assert (packed.name, packed.stem, packed.suffix) == ("samples_1.jsonl", "samples_1", ".jsonl")
    assert file.neighbour("samples_1.jsonl") == packed
    assert file.neighbours("samples_*.jsonl") == [packed]
    assert file.neighbour("absent") is None


def test_neighbours_stay_inside_an_archive(tmp_path, source):
    source("", "outside.json")
    (tmp_path / "root").mkdir()
    source("", "root/b.json")
    member = SourceFile(tmp_path / "root/a.json", "x.zip!a.json", root=tmp_path / "root")
    assert member.neighbour("b.json").label == "x.zip!b.json"
    assert member.neighbour("../outside.json") is None


def test_a_large_folder_is_listed_once(source, monkeypatch):
    files = [source("", f"run_{number}_.json") for number in range(250)]
    listed, listdir = [], os.listdir
    monkeypatch.setattr(os, "listdir", lambda folder: listed.append(folder) or listdir(folder))
    assert all(file.neighbours(f"{file.stem}*") == [file] for file in files)
    assert len(listed) == 1
