"""The ``sktwmhi`` command: it reads its words, calls a workflow and prints the result.

The library is imported only then, so that ``--help`` is quick.
"""

import argparse
import atexit
import difflib
import functools
import gc
import importlib
import io
import os
import sys
import warnings
from collections.abc import Callable, Sequence
from typing import Any, NoReturn

from .. import __version__
from .._base.caller import Caller
from .._base.errors import BadClipsError, InputError
from . import printing, values
from .commands import COMMANDS, DEFAULT_OUT, DETAILS, EXCLUSIVE, TABLES

# What messages call the things that are not options of the command at hand.
NAMES = {name: f"`sktwmhi {name}`" for name in COMMANDS}
NAMES |= {"find_repetitions": NAMES["split"], "whole": "--whole", "align_clips": "--align"}


class _Parser(argparse.ArgumentParser):
    def parse_known_args(self, args: Any = None, namespace: Any = None) -> Any:
        """Refuse unknown words in their own command, which knows what may have been meant."""
        arguments, unknown = super().parse_known_args(args, namespace)
        if unknown and unknown[0].startswith("-"):
            word = unknown[0].partition("=")[0]
            close = difflib.get_close_matches(word, self._option_string_actions, n=1, cutoff=0.7)
            self.error(f"there is no option {word}" + "".join(f". Try {c}" for c in close))
        if unknown:
            self.error(f"{unknown[0]!r} is one word too many. Put quotes around a name with spaces")
        return arguments, unknown

    def error(self, message: str) -> NoReturn:
        """Exit with one line, since the usage of these commands would bury it."""
        self.exit(2, f"{self.prog}: {message.rstrip('.')}. See `{self.prog} --help`.\n")


def _explaining(read: Callable[[str], Any], text: str) -> Any:
    """Read a value. Of a plain `ValueError`, argparse would show only the reader's name."""
    try:
        return read(text)
    except ValueError as error:
        raise argparse.ArgumentTypeError(str(error)) from error


def _add_options(parser: argparse.ArgumentParser, command: str) -> None:
    groups: dict[str, Any] = {}
    for flags in EXCLUSIVE.get(command, ()):
        groups |= dict.fromkeys(flags, parser.add_mutually_exclusive_group())
    tables, names = parser.add_argument_group("tables"), dict(NAMES)
    for usage, text in list(COMMANDS[command].items())[1:]:
        name, *value = usage.removesuffix(" ...").split()
        details: dict[str, Any] = {"metavar": value[0] if value else name}
        if name.startswith("--") and not value:
            details = {"action": "store_true"}
        details |= DETAILS.get(f"{command} {name}", DETAILS.get(name, {}))
        details |= {"nargs": "+"} if usage.endswith("...") else {}
        if details.get("type") not in (None, int, float):
            details["type"] = functools.partial(_explaining, details["type"])
        if name == "--out":
            details["default"] = DEFAULT_OUT.get(command, command)
        group = tables if usage in TABLES else groups.get(name, parser)
        names[group.add_argument(name.lower(), help=text, **details).dest] = name
    parser.set_defaults(command=command, names=names)


def build_parser() -> argparse.ArgumentParser:
    """Return the parser of all commands."""
    parser = _Parser(
        prog="sktwmhi", description="Learn an athlete's motion from a few dozen videos."
    )
    parser.add_argument("--version", action="version", version=f"sktwmhi {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, table in COMMANDS.items():
        command = commands.add_parser(
            name,
            aliases=["analyse"] * (name == "analyze"),
            help=table[""],
            description=table[""],
            argument_default=argparse.SUPPRESS,  # the defaults are the workflow's
        )
        _add_options(command, name)
    return parser


def workflow_of(command: str) -> Callable[..., Any]:
    """Import the function that does a command's work."""
    module = "app.server" if command == "app" else f"workflows.{command}"
    return getattr(importlib.import_module(f"sktwmhi.{module}"), command)


def _run(command: str, names: dict[str, str], **options: Any) -> None:
    gc.disable()  # importing scikit-learn is most of a short command's time, and makes no garbage
    try:
        workflow = workflow_of(command)
    finally:
        gc.enable()
    for name, finish in values.GATHERED.items():
        if name in options:
            options[name] = finish(options[name])
    style = [options.pop("format")] if "format" in options else []
    with Caller(names).serving() as terminal:
        if options.get("body") is False:  # the library warns only of what was not chosen
            from ..observation.use import NOT_ASKED

            terminal.note(NOT_ASKED)
        getattr(printing, f"print_{command}")(workflow(**options), *style)


def _show_warning(shown: set[str], message: Warning | str, *_: Any, **__: Any) -> None:
    """Print one plain line, once. Python forgets what it showed whenever a filter changes."""
    from tqdm import tqdm

    if (line := " ".join(str(message).split())) not in shown:
        shown.add(line)
        tqdm.write(f"Warning: {line}", sys.stderr)  # clear of any bar


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status."""
    if argv is None:  # the process is ours
        atexit.register(gc.freeze)  # or Python combs through every library once more as it exits
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # not every terminal has every letter
    try:
        with warnings.catch_warnings():
            warnings.showwarning = functools.partial(_show_warning, set())
            try:
                _run(**vars(build_parser().parse_args(argv)))
            finally:
                sys.stdout.flush()
    except BrokenPipeError:
        # Python flushes once more as it exits, and would complain again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (InputError, OSError) as error:
        message = str(error)
        if isinstance(error, OSError) and error.filename:
            message = f"{error.filename}: {error.strerror}."
        if isinstance(error, BadClipsError) and error.parameter == "skip_bad":
            gap, them = (" ", "it") if len(error.problems) == 1 else ("\n", "them")
            message += f"{gap}--skip-bad goes on without {them}."
        print(f"sktwmhi: {message}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("sktwmhi: stopped.", file=sys.stderr)
        return 130
    return 0
