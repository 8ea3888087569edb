"""Tetrad's knowledge files: numbered tiers, then forbidden and required pairs."""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterator

from ...common import InputError, PathLike, listing, naming, quoted, read_text
from ..knowledge import Knowledge, Pair
from .parsed import at

_TIERS, _FORBIDDEN, _REQUIRED = _SECTIONS = ("addtemporal", "forbiddirect", "requiredirect")
_GROUPS = ("forbiddengroup", "requiredgroup")
START = re.compile(rf"^[ \t]*(/knowledge|{'|'.join(_SECTIONS)})[ \t,;]*$", re.I | re.M)
_WORD = re.compile(
    r'"(?P<quoted>[^"]+)"|(?P<comment>//|#+(?![^\s#]))|(?P<bare>(?:(?!//)[^\s,"])+)|"'
)
_TIER = re.compile(r"([0-9]{1,9})(\*?-?)")
_MOST_NAMES = 2000


def read_knowledge(path: PathLike) -> Knowledge:
    """Read a knowledge file in Tetrad's format.

    Tiers go by their numbers, and a star, as in ``1*``, says that none in the tier causes another.
    ``forbiddirect`` bans edges, and so fills ``forbidden_edges`` and not ``forbidden``.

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
        return parse_knowledge(text)


def parse_knowledge(text: str) -> Knowledge:
    tiers: dict[int, list[str]] = {}
    signs: dict[int, str] = defaultdict(str)  # The star and dash of each tier.
    pairs: dict[str, list[Pair]] = {_FORBIDDEN: [], _REQUIRED: []}
    names: set[str] = set()
    doubtful: list[str] = []
    for number, section, words in _entries(text, doubtful):
        if section == _TIERS:
            head, *words = words
            if not (match := _TIER.fullmatch(head)):
                raise at(number, f"expected a tier's number, such as 1 or 1*, not {head!r}")
            tiers.setdefault(int(match[1]), []).extend(words)
            signs[int(match[1])] += match[2]
        elif len(words) == 2 and _is_pair(*words):
            pairs[section].append((words[0], words[1]))
        else:
            advice = "Put a name that has spaces in double quotes."
            raise at(number, f"expected two different names, found {quoted(words)}", advice)
        names.update(words)
        if len(names) > _MOST_NAMES:
            raise at(number, f"there are more than {_MOST_NAMES} names")

    order = [tier for tier in sorted(tiers) if tiers[tier]]
    within: list[Pair] = []
    for tier in order:
        if "*" in signs[tier]:
            within += [(a, b) for a in tiers[tier] for b in tiers[tier] if _is_pair(a, b)]
        if "-" in signs[tier]:  # As in Tetrad, the next tier is the next number, even if empty.
            beyond_next = [name for later in order if later > tier + 1 for name in tiers[later]]
            pairs[_FORBIDDEN] += itertools.product(tiers[tier], beyond_next)
    note = f"Took as comments: {listing(doubtful, 3)}. Put a name that starts with # in quotes."
    return Knowledge(
        [tiers[tier] for tier in order],
        forbidden=within,
        required=pairs[_REQUIRED],
        forbidden_edges=pairs[_FORBIDDEN],
        notes=(note,) if doubtful else (),
    )


def _is_pair(first: str, second: str) -> bool:
    """A pattern may stand at both ends."""
    return first != second or "*" in first


def _entries(text: str, doubtful: list[str]) -> Iterator[tuple[int, str, list[str]]]:
    """Each line that states something, with its number and its section.

    Comments that could have been meant as names are added to `doubtful`.
    """
    section = ""
    for number, line in enumerate(map(str.strip, text.splitlines()), 1):
        words, comment = _words(line, number, section)
        if comment:
            doubtful.append(f"{comment!r} in line {number} of the knowledge")
        if not words:
            continue
        keyword = words[0].lower()
        if keyword in (*_SECTIONS, *_GROUPS, "/knowledge"):
            if len(words) > 1:
                raise at(number, f"{keyword!r} must stand on a line of its own")
            section = keyword
        elif section in _SECTIONS:
            yield number, section, words
        elif section in _GROUPS:
            raise at(number, f"{section!r} is not read", "List its pairs.")
        else:
            raise at(number, f"expected one of {quoted(_SECTIONS)}, found {line!r}")
    if not section:
        raise InputError("the file is empty")


def _words(line: str, number: int, section: str) -> tuple[list[str], str]:
    """The words before any comment, and that comment if it could have been meant as names.

    ``//`` and a lone ``#`` always start a comment. A word such as ``#kids`` is a name where it ends
    a tier or completes a pair, and anywhere else starts a comment.
    """
    found = list(itertools.takewhile(lambda word: not word["comment"], _WORD.finditer(line)))
    words: list[str] = []
    for place, word in enumerate(found):
        if word[0] == '"':
            raise at(number, "a quotation mark is not closed")
        if word[0].startswith("#"):
            if not _could_be_name(place, found, section):
                return words, ""
            completes = place == len(found) - 1 or (place == 1 and section != _TIERS)
            if not completes:
                return words, line[word.start() :]
        words.append(word["quoted"] or word["bare"])
    return words, ""


def _could_be_name(place: int, words: list[re.Match[str]], section: str) -> bool:
    if section not in _SECTIONS or words[0][0].lower() in _SECTIONS:
        return False
    if section == _TIERS:
        return place > 0
    if place == 0:  # A pair, which a comment may follow.
        return len(words) == 2 or (len(words) > 2 and words[2][0].startswith("#"))
    return place == 1
