"""Text that came from outside, and the commands that messages advise."""

import re
import shlex
from collections.abc import Mapping, Sequence

# A command is set off by backticks or an indent. Its options end at `--` or a redirection.
_UP_TO_LAST_OPTION = re.compile(r"""(?:`|  )evalshape (?:'[^']*'|"[^"]*"|(?! -- | > )[^`'"\n])+""")


def storable(text: str) -> str:
    """With escapes for what UTF-8 cannot hold, such as the stray bytes of a file's name."""
    return text.encode(errors="backslashreplace").decode()


def command_line(name: str, arguments: Sequence[str], options: Mapping[str, object] = {}) -> str:
    """A line that a shell takes as it stands. An option that is None or False is left out."""
    flags = []
    for option, value in options.items():
        if value:
            flags += [f"--{option}"] if value is True else [f"--{option}", str(value)]
    looks_like_a_flag = any(argument.startswith("-") for argument in arguments)
    words = [*flags, "--", *arguments] if looks_like_a_flag else [*arguments, *flags]
    return shlex.join(["evalshape", name, *words])


def with_option(message: str, option: str, value: str) -> str:
    """The message with the option on each command that it advises."""
    added = shlex.join([f"--{option}", value])
    return _UP_TO_LAST_OPTION.sub(lambda command: f"{command[0]} {added}", message)
