"""A command that a message advises works on the home that the user named."""

import re
import shlex

import pytest

from evalshape.text import command_line, with_option


@pytest.mark.parametrize("name", ["q1", "it's", "a `b` -- c > d", 'say "x"', "-q"])
@pytest.mark.parametrize("message", ["Try `{}`, or not.", "Run:\n  {}\nThen wait."])
def test_the_option_goes_where_the_command_would_have_it(message, name):
    plain, full = (command_line("show", [name], given) for given in ({}, {"home": "my home"}))
    assert with_option(message.format(plain), "home", "my home") == message.format(full)


def test_prose_is_left_alone():
    prose = "Another evalshape built it, and evalshape.toml is gone."
    assert with_option(prose, "home", "x") == prose


def test_advice_on_a_file_and_an_error_keep_to_the_given_home(cli, tmp_path):
    home, file = tmp_path / "my home", tmp_path / "essays.csv"
    file.write_text("model,question,score\na,q,9\nb,q,4\n")
    held_back = cli("run", file, "--dry-run", "--home", home).stderr
    advised = shlex.split(re.findall(r"^ +evalshape (.*)", held_back, re.M)[0])
    assert advised == ["run", str(file), "--scale", "1:10", "--home", str(home)]
    for arguments in (["--home", home, "unmute", 1], ["unmute", 1, "--home", home]):
        assert f"`evalshape run PATH --home '{home}'`" in cli("alerts", *arguments).stderr
    assert "--home" not in cli("run", file, "--dry-run").stderr
