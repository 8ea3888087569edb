"""Labels for names of any length and script.

A long name keeps the words that tell it from the others, wherever they stand, and is never cut
within a word or a number unless that alone is too long. Widths are estimates in ems, on the wide
side, because the viewer chooses the font.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

# A number, a word or a part of one in camel case, or any other character; then what separates it.
_WORD = re.compile(r"(?:\d+(?:[.,]\d+)*|[A-Z]*[^\W\d_A-Z\u2e80-\uffff]+|[A-Z]+|.)[\s_.,:;/)\]-]*")
_CUT = "…"


def text_width(text: str) -> float:
    return sum(map(_letter_width, text))


def one_line(text: str) -> str:
    """Without line breaks, or the characters that XML cannot hold."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]", " ", text)


def short_labels(names: Sequence[str], width: float) -> list[str]:
    """A different label for each name, of about `width` at most."""
    split = [_words(" ".join(one_line(name).split()), width / 2) for name in names]
    spread = Counter(word for words in split for word in {word.strip() for word in words})
    labels = [_shorten(words, spread, width) for words in split]
    while len(set(labels)) < len(labels):
        uses = Counter(labels)
        labels = [
            f"{label} [{k}]" if uses[label] > 1 else label for k, label in enumerate(labels, 1)
        ]
    return labels


def wrap(label: str, width: float) -> list[str]:
    lines = [""]
    for word in _words(label, width):
        if lines[-1] and text_width(lines[-1] + word.rstrip()) > width:
            lines.append("")
        lines[-1] += word
    return [line.strip() for line in lines]


def _letter_width(letter: str) -> float:
    if unicodedata.combining(letter):
        return 0.0
    if letter in "mwMW@%…" or unicodedata.east_asian_width(letter) in "WF":
        return 1.0
    if letter in " ijlftrI.,:;'|!()[]-/":
        return 0.36
    return 0.72 if letter.isupper() else 0.62


def _words(text: str, widest: float) -> list[str]:
    words = []
    for word in _WORD.findall(text):
        words.append("")
        for letter in word:
            if text_width(words[-1] + letter) > widest and letter.isalnum():
                words.append("")
            words[-1] += letter
    return words


def _shorten(words: list[str], spread: Counter[str], width: float) -> str:
    def label(kept: set[int]) -> str:
        text = "".join(word if k in kept else "\0" for k, word in enumerate(words))
        return re.sub(r"\s*\0+", _CUT, text)

    left = set(range(len(words)))
    if text_width(label(left)) <= width:
        return label(left)
    kept: set[int] = set()

    def turn(k: int) -> tuple[int, bool, int]:
        """The rarest words first. Among equals, those at the start or by a kept word read best."""
        alone = k > 0 and k - 1 not in kept and k + 1 not in kept
        return spread[words[k].strip()], alone, k

    while left:
        best = min(left, key=turn)
        left.remove(best)
        if text_width(label(kept | {best})) <= width:
            kept.add(best)
    return label(kept)
