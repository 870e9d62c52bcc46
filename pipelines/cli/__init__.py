"""The command line. Command modules import heavy libraries only inside their commands."""

import pkgutil
import sys
from importlib import import_module

import typer

from evalshape.errors import EvalshapeError

app = typer.Typer(
    help="See the shape of eval results: floors, ceilings, error bars and condensed sets.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for _found in pkgutil.iter_modules(__path__):
    if _found.name.endswith("_commands"):
        app.add_typer(import_module(f"{__name__}.{_found.name}").commands)


def main() -> None:
    try:
        app()
    except EvalshapeError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(1)
