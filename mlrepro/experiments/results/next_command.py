"""The command with which to label new rows, once an evaluation has shown which method to use."""

import re
from pathlib import Path

from mlrepro.experiments.comparison import Comparison
from mlrepro.experiments.inputs import Input
from mlrepro.experiments.methods.lookup import aimed_at
from mlrepro.metrics import METRICS, SET_METRICS
from mlrepro.models.answers import gives_scores
from mlrepro.models.rules import RULES

#: Double quotes mean the same to sh, cmd.exe and PowerShell, except around these characters.
_UNSAFE_IN_QUOTES = re.compile(r'["$`%!\\\n]')
_NEEDS_NO_QUOTES = re.compile(r"[\w./:-]+")


def predict_command(comparison: Comparison, method: str, rule: str) -> str:
    """A shell command if the method and the data can be named in one, and else a Python call."""
    inputs = list(comparison.inputs.values())
    files = [given for given in inputs if not given.is_benchmark]
    given = (files or inputs)[0]  # files share their options
    source = given.source if len(inputs) == 1 else "TRAIN"
    word = comparison.methods[method].word
    options = _options(comparison, method, given, rule)

    has_groups_per_row = not isinstance(options.get("groups", ""), str)
    if source and word and not has_groups_per_row:
        words = ["mlrepro", "predict", Path(source).as_posix(), "NEW", "--method", word]
        for name, value in options.items():
            values = value if isinstance(value, list | tuple) else [value]
            words += ["--" + name.replace("_", "-"), *map(str, values)]
        if not _UNSAFE_IN_QUOTES.search("".join(words)):
            return " ".join(map(_quoted, words))

    train = "TRAIN" if source in ("", "TRAIN") else repr(source)
    keywords = {"method": repr(word) if word else "your_method"}
    keywords |= {name: repr(value) for name, value in options.items()}
    if has_groups_per_row:
        keywords["groups"] = "your_groups"
    spelt = ", ".join(f"{name}={value}" for name, value in keywords.items())
    return f"mlrepro.predict({train}, NEW, {spelt})"


def _options(comparison: Comparison, name: str, given: Input, rule: str) -> dict[str, object]:
    """The keywords of `predict` that fit the method as it was evaluated."""
    terms = comparison.terms
    method = comparison.methods[name].method
    options = dict(given.reading)
    if terms.search and method.grid:
        options["tune"] = terms.search
        if comparison.metric in METRICS:  # `predict` takes no scorers
            options["metric"] = comparison.metric
    if rule in RULES and rule != "tuned" and gives_scores(method.estimator):
        options["rule"] = rule
    if rule != "own" and comparison.metric in SET_METRICS:
        options["metric"] = comparison.metric
    options.update(aimed_at(method, terms))
    if terms.seed:
        options["seed"] = terms.seed
    return options


def _quoted(word: str) -> str:
    return word if _NEEDS_NO_QUOTES.fullmatch(word) else f'"{word}"'
