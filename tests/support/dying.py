"""Runs a command that dies as if killed, with no clean-up, just after the Nth call of a function.

python -m tests.support.dying FUNCTION N MODULE ARGUMENT...
"""

import os
import pkgutil
import sys
from importlib import import_module
from itertools import count

EXIT_KILLED = 137


def die_after(function, last_call):
    place, _, name = function.rpartition(".")
    owner, calls = pkgutil.resolve_name(place), count(1)
    original = getattr(owner, name)

    def counted(*arguments, **options):
        result = original(*arguments, **options)
        if next(calls) == last_call:
            os._exit(EXIT_KILLED)
        return result

    setattr(owner, name, counted)


if __name__ == "__main__":
    function, last_call, module, *arguments = sys.argv[1:]
    die_after(function, int(last_call))
    sys.exit(import_module(module).main(arguments))
