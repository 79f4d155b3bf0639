"""Reads what people type: numbers, and specs such as `ismcts(simulations=1e4)`.

Game strings, bots and solvers are all specs. No part of one is ever dropped in silence.
"""

import difflib
import itertools
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from decimal import Decimal, InvalidOperation
from typing import Any, TypeAlias

from skull_spiel.games.core.contract import require_choice

# By name. Each has the type of its default, which only its owner knows.
Options: TypeAlias = dict[str, Any]

_SPEC = re.compile(r"\s*([\w.-]+)\s*(?:\((.*)\))?\s*", re.DOTALL)
# Only a comma before `name=` ends a value, so a path may hold commas even without quotes.
_TOKEN = re.compile(r"""=\s*(["']).*?\1(?=\s*(?:[,)]|$))|[()]|,(?=[\s,]*\w+\s*=)""", re.DOTALL)
_QUOTED = re.compile(r"""(["'])(.*)\1""", re.DOTALL)
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}(?:[\s,']\d{3})+")
# `1.000` is one to some people, and a thousand to others.
_AMBIGUOUS = re.compile(r"[+-]?[1-9]\d{0,2}\.\d{3}")
_MOST_DIGITS = 40
_TRUTHS = {"true": True, "false": False}
_KINDS = {
    bool: "true or false",
    int: "a whole number, such as 1000",
    float: "a number, such as 0.5",
}


def did_you_mean(word: str, known: Iterable[str]) -> str:
    close = difflib.get_close_matches(word, list(known), n=1)
    return f" Did you mean {close[0]}?" if close else ""


def whole_number(text: str) -> int:
    """Reads `1000000`, `1e6`, `1_000_000` and `1,000,000` alike."""
    text = text.strip()
    try:
        number = Decimal(re.sub(r"[^\d+-]", "", text) if _THOUSANDS.fullmatch(text) else text)
        is_whole = number.adjusted() < _MOST_DIGITS and number == int(number)
    except (InvalidOperation, OverflowError, ValueError):
        is_whole = False
    if not is_whole or _AMBIGUOUS.fullmatch(text):
        raise ValueError(f"{text!r} is not a whole number")
    return int(number)


def read_choice(name: str, typed: str, choices: Sequence[str]) -> str:
    """One of a few words, whatever its case, and with spaces or dashes for `_`."""
    choice = _spelled("_".join(typed.split()), choices) if isinstance(typed, str) else None
    require_choice(name, choice or typed, choices)
    return choice or typed


def split_specs(text: str) -> list[str]:
    """Several specs with commas between them. A comma in brackets parts a spec's own options."""
    depths = itertools.accumulate((sign == "(") - (sign == ")") for sign in text)
    cuts = [place for place, depth in enumerate(depths) if text[place] == "," and not depth]
    parts = (text[first + 1 : last] for first, last in itertools.pairwise([-1, *cuts, len(text)]))
    return [part.strip() for part in parts if part.strip()]


def read_name(spec: str, kind: str, known: Collection[str]) -> str:
    """The known name with which a spec begins. `kind` is "game", "bot" or "algorithm"."""
    if not isinstance(spec, str):
        raise TypeError(f"the {kind} must be named by a string, not by {spec!r}")
    parts = _SPEC.fullmatch(spec)
    if parts is None:
        name, *settings = re.findall(r"[^(),\s]+", re.sub(r"\s*=\s*", "=", spec)) or [""]
        spelling = f"{name}({','.join(settings)})" if settings else "name(option=value)"
        raise ValueError(f"{spec!r} is no {kind} spec; one reads like {spelling}")
    name = _spelled(parts[1], known)
    if name is None:
        hint = did_you_mean(parts[1].lower(), known)
        if not hint and kind != "game":  # OpenSpiel has too many to list
            hint = f" The {kind} must be one of {', '.join(known)}."
        raise ValueError(f"Unknown {kind} {parts[1]!r}.{hint}")
    return name


def read_options(spec: str, defaults: Mapping[str, object]) -> Options:
    """The options given in a spec that `read_name` took, each typed as its default is."""
    name, _, rest = (part.strip() for part in spec.strip().removesuffix(")").partition("("))
    texts: dict[str, str] = {}
    for setting in _settings(rest):
        typed, equals, text = (part.strip() for part in setting.partition("="))
        option = _spelled(typed, defaults) if equals else None
        if option is None:
            raise ValueError(_no_such_option(name, setting, defaults))
        if option in texts:
            either = " or ".join(f"{name}({option}={each})" for each in (texts[option], text))
            raise ValueError(f"{name}: {option} is given twice; write {either}")
        texts[option] = text
    return {
        option: _read_value(f"{name}: {option}", text, defaults[option])
        for option, text in texts.items()
    }


def _spelled(typed: str, known: Collection[str]) -> str | None:
    if typed in known:
        return typed
    plain = typed.lower().replace("-", "_")
    return next((name for name in known if name.lower() == plain), None)


def _settings(text: str) -> Iterator[str]:
    """Splits at the commas that are outside quotes and inner brackets."""
    depth, cuts = 0, [0]
    for token in _TOKEN.finditer(text):
        depth += {"(": 1, ")": -1}.get(token[0], 0)
        if token[0] == "," and depth <= 0:
            cuts.append(token.start())
    pieces = (text[first:last] for first, last in zip(cuts, [*cuts[1:], None], strict=True))
    return filter(None, (piece.strip(", \t\r\n") for piece in pieces))


def _no_such_option(name: str, setting: str, defaults: Mapping[str, object]) -> str:
    known = ", ".join(f"{option}=" for option in defaults) or "none"
    message = f"{name} has no option {setting!r}; its options are {known}"
    typed, equals, text = setting.partition("=")
    if equals:
        close = difflib.get_close_matches(typed.strip().lower(), list(defaults), n=1)
        return f"{message}. Did you mean {name}({close[0]}={text.strip()})?" if close else message
    if not defaults:
        return message
    if option := _spelled(setting, defaults):
        setting = "true" if isinstance(defaults[option], bool) else str(defaults[option])
    option = option or ("players" if "players" in defaults else next(iter(defaults)))
    return f"{message}. Each value needs its name, as in {name}({option}={setting})"


def _read_value(option: str, text: str, default: object) -> object:
    quoted = _QUOTED.fullmatch(text)
    bare = quoted[2] if quoted else text
    if default is None:  # the text must tell its own type
        for example in () if quoted else (False, 0, 0.0):
            try:
                return _read_value(option, text, example)
            except ValueError:
                continue
        return None if text.lower() == "none" else bare
    kind = next((kind for kind in _KINDS if isinstance(default, kind)), None)
    try:
        if kind is bool:
            return _TRUTHS[bare.lower()]
        return bare if kind is None else whole_number(bare) if kind is int else float(bare)
    except (KeyError, ValueError):
        assert kind is not None
        raise ValueError(f"{option} must be {_KINDS[kind]}, not {text!r}") from None


def told_apart(names: Iterable[str], things: Iterable[object]) -> list[str]:
    """Different things that share a name are numbered, as `policy` and `policy #2`."""
    known, found = defaultdict[str, list[object]](list), []
    for name, thing in zip(names, things, strict=True):
        identity = thing if isinstance(thing, str) else id(thing)
        known[name] += [identity] * (identity not in known[name])
        number = known[name].index(identity) + 1
        found.append(f"{name} #{number}" if number > 1 else name)
    return found
