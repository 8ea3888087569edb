"""Labels for names of any length and script.

A long name keeps its start, and the words at which it parts from similar names. It is never cut
within a word or a number unless that alone is too long. Widths are estimates in ems, on the wide
side, because the viewer chooses the font.
"""

import functools
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence

_WORD = re.compile(r"[^\s_/]+[\s_/]*|[\s_/]+")
# A number, a part of a word in camel case, or any other character; then what separates it.
_PART = re.compile(r"(?:\d+(?:[.,]\d+)*|[A-Z]*[^\W\d_A-Z\u2e80-\uffff]+|[A-Z]+|.)[\s_.,:;/)\]-]*")
_CUT = "…"
BOLD_WIDTH = 1.1  # Of bold text, to that of plain.


def text_width(text: str) -> float:
    return sum(map(_letter_width, text))


def one_line(text: str) -> str:
    """Without line breaks, or the characters that XML cannot hold."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]", " ", text)


def short_labels(names: Sequence[str], width: float) -> list[str]:
    """A different label for each name, of about `width` at most."""
    split = [_words(" ".join(one_line(name).split()), width - 2) for name in names]
    following = defaultdict(set)
    for words in split:
        for k, word in enumerate([*words, ""]):
            following[tuple(words[:k])].add(word)
    labels = []
    for words in split:
        partings = [k for k in range(len(words)) if len(following[tuple(words[:k])]) > 1]
        labels.append(_shorten(words, partings, width))
    while len(set(labels)) < len(labels):
        uses = Counter(labels)
        labels = [
            f"{label} [{k}]" if uses[label] > 1 else label for k, label in enumerate(labels, 1)
        ]
    return labels


def wrap(label: str, width: float) -> list[str]:
    """Lines of about `width`. A long word gets a longer line."""
    lines = [""]
    for word in _words(label, 1.8 * width):
        if lines[-1] and text_width(lines[-1] + word.rstrip()) > width:
            lines.append("")
        lines[-1] += word
    return [line.strip() for line in lines]


@functools.cache
def _letter_width(letter: str) -> float:
    if unicodedata.combining(letter):
        return 0.0
    if letter in "mwMW@%…" or unicodedata.east_asian_width(letter) in "WF":
        return 1.0
    if letter in " ijlftrI.,:;'|!()[]-/":
        return 0.36
    return 0.72 if letter.isupper() else 0.62


def _words(text: str, widest: float) -> list[str]:
    """Whole words, each with what follows it. Only one wider than `widest` comes in parts."""
    words = []
    for word in _WORD.findall(text):
        if text_width(word) <= widest:
            words.append(word)
            continue
        for part in _PART.findall(word):
            words.append("")
            for letter in part:
                if text_width(words[-1] + letter) > widest / 2 and letter.isalnum():
                    words.append("")
                words[-1] += letter
    return words


def _shorten(words: list[str], partings: list[int], width: float) -> str:
    """Phrases that start at the `partings` and at the first word, each as long as there is room."""

    def label(kept: set[int]) -> str:
        text = "".join(word if k in kept else "\0" for k, word in enumerate(words))
        return re.sub(r"[\s_]*\0+", _CUT, text)

    if text_width("".join(words)) <= width:
        return "".join(words)
    kept: set[int] = set()
    wanted = [*reversed(partings), 0]
    while wanted:
        k = wanted.pop(0)
        if k < len(words) and k not in kept and text_width(label(kept | {k})) <= width:
            kept.add(k)
            wanted.append(k + 1)
    return label(kept)
