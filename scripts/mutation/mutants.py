"""Have mutmut mutate each function and method of a module, and put a mutant in its place."""

import ast
import contextlib
import functools
import gc
import hashlib
import importlib
import itertools
import operator
import re
import tempfile
import textwrap
import types
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import libcst
from mutmut.configuration import config
from mutmut.mutation.file_mutation import create_mutations


class Function(NamedTuple):
    module: str
    name: str  # With its class, if it has one.
    line: int  # Of the `def`.
    source: str  # Without its decorators, since mutmut skips a function that has any.

    def __str__(self):
        return f"{self.module.removeprefix('rlcore.')}.{self.name}"


class Mutant(NamedTuple):
    change: str  # Such as "if value «>»«>=» best:". No other mutant of the function has the same.
    source: str
    lines: range  # Of the statement that was changed, counted from the `def`.

    @property
    def digest(self):
        return hashlib.sha256(self.source.encode()).hexdigest()


def path_of(module):
    return importlib.import_module(module).__file__


def functions_in(module):
    text = Path(path_of(module)).read_text("utf-8")
    for top in ast.parse(text).body:
        prefix, nodes = (f"{top.name}.", top.body) if isinstance(top, ast.ClassDef) else ("", [top])
        for node in nodes:
            if isinstance(node, ast.FunctionDef):
                source = "\n".join(text.splitlines()[node.lineno - 1 : node.end_lineno])
                yield Function(module, prefix + node.name, node.lineno, textwrap.dedent(source))


def mutants_of(source):
    """All that mutmut makes of a function, but for those that only reword an error."""
    _configure_mutmut()
    module, mutations, *_ = create_mutations("", source)
    tree, plain, seen = ast.parse(source), _plain(source), Counter()
    for mutation in mutations:
        if _rewords(mutation, tree):
            continue
        mutated = _plain(module.deep_replace(mutation.original_node, mutation.mutated_node).code)
        change = _change(plain, mutated)
        seen[change] += 1
        change += f" ({seen[change]})" if seen[change] > 1 else ""
        yield Mutant(change, mutated, _statement_lines(mutation.source_span, tree))


@functools.cache
def _configure_mutmut():
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        Path("setup.cfg").write_text("[mutmut]\nsource_paths=.\n")
        config()


def _plain(source):
    """The code without its layout, comments and docstring."""
    function = ast.parse(source).body[0]
    if ast.get_docstring(function) is not None:
        function.body = function.body[1:] or [ast.Pass()]
    return ast.unparse(function)


def _around(span, tree):
    """The nodes that hold a mutation, outermost first."""
    start, end = (span.start_line, span.start_column), (span.end_line, span.end_column)
    return [
        node
        for node in ast.walk(tree)
        if isinstance(node, ast.stmt | ast.expr)
        and (node.lineno, node.col_offset) <= start
        and end <= (node.end_lineno, node.end_col_offset)
    ]


def _rewords(mutation, tree):
    """Whether it changes the letters of a string in a `raise`, or of a name given to a check."""
    return isinstance(mutation.original_node, libcst.SimpleString) and any(
        isinstance(node, ast.Raise)
        or (isinstance(node, ast.Call) and ast.unparse(node.func).startswith("checks."))
        for node in _around(mutation.source_span, tree)
    )


def _statement_lines(span, tree):
    statement = [node for node in _around(span, tree) if isinstance(node, ast.stmt)][-1]
    is_default = isinstance(statement, ast.FunctionDef)
    return range(statement.lineno - 1, statement.end_lineno if is_default else span.end_line)


def _change(before, after):
    old, new = (re.findall(r"[\w.]+|[<>=!*/+-]+|\n *|.", text) for text in (before, after))
    start = _shared(old, new)
    kept = _shared(old[start:][::-1], new[start:][::-1])
    was, now = ("".join(tokens[start : len(tokens) - kept]) for tokens in (old, new))
    left = "".join(old[:start]).split("\n")[-1][-40:]
    right = "".join(old[len(old) - kept :]).split("\n")[0][:24]
    return " ".join(f"{left}«{was}»«{now}»{right}".split())


def _shared(old, new):
    """How many tokens the two begin with in common."""
    return sum(itertools.takewhile(bool, map(operator.eq, old, new)))


def live_functions():
    """Our functions by module and name, however they have been wrapped or registered."""
    gc.unfreeze()  # What is frozen is not listed.
    return {
        (found.__module__, found.__code__.co_qualname): found
        for found in gc.get_objects()
        if type(found) is types.FunctionType
        and found.__module__ == found.__globals__.get("__name__")
    }


def install(live, source):
    """Give a live function other code, so that all who hold it call the mutant."""
    scope = dict(live.__globals__)
    body = textwrap.indent(source, "    ")
    exec(f"from __future__ import annotations\nclass Holder:\n{body}", scope)  # For super().
    mutant = vars(scope["Holder"])[live.__code__.co_name]
    live.__code__ = mutant.__code__
    live.__defaults__, live.__kwdefaults__ = mutant.__defaults__, mutant.__kwdefaults__
