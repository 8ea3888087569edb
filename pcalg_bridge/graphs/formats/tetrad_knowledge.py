"""Tetrad's knowledge files: numbered tiers, then forbidden and required pairs."""

import itertools
import re
from collections.abc import Iterator

from ...errors import InputError, quoted
from ...files import PathLike, naming, read_text
from ..knowledge import Knowledge

_TIERS, _FORBIDDEN, _REQUIRED = _SECTIONS = ("addtemporal", "forbiddirect", "requiredirect")
_GROUPS = ("forbiddengroup", "requiredgroup")
_START = re.compile(rf"^[ \t]*(/knowledge|{'|'.join(_SECTIONS)})[ \t,;]*$", re.I | re.M)
_WORD = re.compile(r'"([^"]+)"|([^\s,"]+)|(")')
_TIER = re.compile(r"([0-9]{1,9})(\*?)(-?)")
_MOST_NAMES = 2000
_AS_ANCESTRY = (
    "Tetrad's forbiddirect bans only an edge, which means nothing once columns are left out. "
    "Each of its pairs was read as: the first is no ancestor of the second."
)


def read_knowledge(path: PathLike) -> Knowledge:
    """Read a knowledge file in Tetrad's format.

    Tiers go by their numbers, and a star, as in ``1*``, says that none in the tier causes another.
    ``forbiddirect`` is read as forbidding ancestry, and not only an edge.

    Parameters
    ----------
    path : str or path-like

    Returns
    -------
    Knowledge

    Examples
    --------
    >>> from pathlib import Path
    >>> from pcalg_bridge import read_knowledge
    >>> lines = ["/knowledge", "addtemporal", "1 age sex", "2 status"]
    >>> _ = Path("known.txt").write_text("\\n".join(lines))
    >>> read_knowledge("known.txt").tiers
    (('age', 'sex'), ('status',))
    """
    text = read_text(path)
    with naming(path):
        return _parse(text)


def is_knowledge(text: str) -> bool:
    return bool(_START.search(text))


def _parse(text: str) -> Knowledge:
    tiers: dict[int, list[str]] = {}
    starred = set()
    pairs: dict[str, list[tuple[str, str]]] = {_FORBIDDEN: [], _REQUIRED: []}
    names: set[str] = set()
    for number, section, words in _entries(text):
        if section == _TIERS:
            tier, star = _tier(words.pop(0), number)
            tiers.setdefault(tier, []).extend(words)
            if star:
                starred.add(tier)
        elif len(words) == len(set(words)) == 2:
            pairs[section].append((words[0], words[1]))
        else:
            raise InputError(
                f"line {number}: expected two different names, found {quoted(words)}",
                "Put a name that has spaces in double quotes.",
            )
        patterns = [word for word in words if "*" in word]
        if patterns:
            raise InputError(
                f"line {number}: wildcards are not read: {quoted(patterns)}", "List the names."
            )
        names.update(words)
        if len(names) > _MOST_NAMES:
            raise InputError(f"line {number}: there are more than {_MOST_NAMES} names")
    within = [(a, b) for tier in sorted(starred) for a, b in itertools.permutations(tiers[tier], 2)]
    return Knowledge(
        [tiers[tier] for tier in sorted(tiers) if tiers[tier]],
        [(a, b) for a, b in within if a != b] + pairs[_FORBIDDEN],
        pairs[_REQUIRED],
        notes=(_AS_ANCESTRY,) if pairs[_FORBIDDEN] else (),
    )


def _entries(text: str) -> Iterator[tuple[int, str, list[str]]]:
    """Each line that states something, with its number and its section."""
    section = ""
    for number, line in enumerate(map(str.strip, text.splitlines()), 1):
        words = [] if line.startswith(("//", "#")) else _words(line, number)
        if not words:
            continue
        keyword = words[0].lower()
        if keyword in (*_SECTIONS, *_GROUPS, "/knowledge"):
            if len(words) > 1:
                raise InputError(f"line {number}: {keyword!r} must stand on a line of its own")
            section = keyword
        elif section in _SECTIONS:
            yield number, section, words
        elif section in _GROUPS:
            raise InputError(f"line {number}: {section!r} is not read", "List its pairs.")
        else:
            raise InputError(f"line {number}: expected one of {quoted(_SECTIONS)}, found {line!r}")
    if not section:
        raise InputError("the file is empty")


def _words(line: str, number: int) -> list[str]:
    found = _WORD.findall(line)
    if any(stray for _, _, stray in found):
        raise InputError(f"line {number}: a quotation mark is not closed")
    return [in_quotes or bare for in_quotes, bare, _ in found]


def _tier(word: str, number: int) -> tuple[int, bool]:
    match = _TIER.fullmatch(word)
    if not match:
        raise InputError(f"line {number}: expected a tier's number, such as 1 or 1*, not {word!r}")
    if match[3]:
        raise InputError(
            f"line {number}: {word!r} lets a tier cause only the next one, which is about edges "
            "and not about ancestry",
            "Remove the dash.",
        )
    return int(match[1]), bool(match[2])
