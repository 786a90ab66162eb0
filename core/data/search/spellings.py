"""The ways to write a word that differ only in case, accents or encoding, as an RE2 pattern.

Folding the texts instead would copy each of them for every search, and shift the places to mark.
"""

import re
from collections import defaultdict
from functools import cache
from itertools import chain
from unicodedata import decomposition, normalize

from .query import QUOTES

JOINERS = "\u00ad\u200c\u200d"  # invisible, and inside words
# Accents, and the vowel points of Hebrew and Arabic, which most writers leave out. The vowel signs
# of Indic scripts and Thai, and the voicing marks of kana, make other words, so they count.
_HEBREW = "\u0591-\u05bd\u05bf\u05c1\u05c2"
_ARABIC = "\u0640\u064b-\u065f\u0670\ufcf2-\ufcf4\ufe70-\ufe7f"
_OPTIONAL = f"[\u0300-\u036f{_HEBREW}{_ARABIC}{JOINERS}]"
_OWN_LETTERS = "йїўѓќ"  # Unicode gives them an accent, but their readers do not
_ALIKE = str.maketrans(
    {
        **dict(zip("øłđħ\N{LATIN SMALL LETTER DOTLESS I}", "oldhi", strict=True)),
        **{"æ": "ae", "œ": "oe"},
        **dict.fromkeys("\u2018\u2019\u02bc", "'"),
        **dict.fromkeys("\u2010\u2011\u2013\u2212", "-"),
        **dict.fromkeys(QUOTES, '"'),
    }
)
_SHAPES = range(0xFB00, 0xFFF0)  # ligatures, and wide and narrow forms
_NARROW_KANA = re.compile("[\uff66-\uff9f]+")  # whose voicing marks compose only once widened
_WITH_VARIANTS = range(0x2300), range(0x3000, 0x3100), _SHAPES
# A letter, or several that a text may hold as one, such as ß.
_UNIT = re.compile("ss|ae|oe|ff[il]?|f[il]|.", re.IGNORECASE)


def spellings(word: str) -> str:
    widened = _NARROW_KANA.sub(lambda run: normalize("NFKC", run[0]), word)
    composed, as_typed = normalize("NFC", widened), "".join(map(_escaped, word))
    pattern = "".join(_unit(each) for each in _UNIT.findall(composed) if _folded(each))
    if not pattern:
        return as_typed
    # Normalising reorders marks and replaces a few letters, but a text may have them as typed.
    return pattern if composed == word else f"(?:{pattern}|{as_typed})"


def _unit(typed: str) -> str:
    key = _folded(typed)
    whole = _variants().get(key, "") + (typed if len(typed) == 1 else "")
    if len(key) == 1:
        return _one_of(key + whole)
    in_parts = "".join(_one_of(each + _variants().get(each, "")) for each in key)
    return f"(?:{_one_of(whole)}|{in_parts})" if whole else in_parts


def _one_of(characters: str) -> str:
    return f"(?i:[{''.join(map(_escaped, dict.fromkeys(characters)))}]){_OPTIONAL}*"


def _escaped(character: str) -> str:
    return rf"\x{{{ord(character):x}}}"


def _folded(text: str) -> str:
    parts = normalize("NFKD" if ord(text[0]) in _SHAPES else "NFD", text).casefold()
    return parts if text.lower() in _OWN_LETTERS else re.sub(_OPTIONAL, "", parts).translate(_ALIKE)


@cache
def _variants() -> dict[str, str]:
    found: dict[str, str] = defaultdict(str)
    for character in map(chr, chain(*_WITH_VARIANTS)):
        may_vary = decomposition(character) or character != character.casefold()
        if (may_vary or ord(character) in _ALIKE) and (key := _folded(character)) != character:
            found[key] += character
    return dict(found)
