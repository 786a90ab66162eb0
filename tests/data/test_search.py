import random
from unicodedata import normalize

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from linkwise import LinkwiseError, Project
from linkwise.core.data.cells import Cells
from linkwise.core.data.search.excerpts import excerpts
from linkwise.core.data.search.matching import matching
from linkwise.core.data.search.query import parse

REPORTS = [
    "Cut his left ear.",
    "Last year he burned a hand",
    "Ear, left: heartburn",
    'Sent an e-mail at -5 degrees about the 44" seam',
    "Left\near and knee - or so",
    "Roof bolter's 5 C++ books (5*3)",
    None,
]


def found(query, texts):
    return np.flatnonzero(matching(pa.table({"text": texts}), parse(query))).tolist()


def marked(query, text):
    [cells] = excerpts(Cells.of({"text": pa.array([text])}), ["text"], parse(query), np.array([0]))
    pieces = cells[0].pieces if cells else []
    return "".join(f"[{each}]" if at % 2 else each for at, each in enumerate(pieces))


@pytest.mark.parametrize(
    ("query", "rows"),
    [
        ("ear", [0, 1, 2, 4]),
        ('"ear"', [0, 2, 4]),
        ('"left ear"', [0, 4]),
        ('"ear left"', [2]),
        ("burn*", [1]),
        ("*burn", [2]),
        ('"roof bolt*"', [5]),
        ('"roof bolt"*', [5]),
        ('"ro* bolter"', [5]),
        ("cut OR hand OR seam", [0, 1, 3]),
        ("left cut OR burn", [0, 2]),
        ('left (cut OR "and knee")', [0, 4]),
        ("ear -knee -cut", [1, 2]),
        ('ear -"ear"', [1]),
        ("-ear", [3, 5, 6]),
        ("cut OR -ear", [0, 3, 5, 6]),
        ("ear NOT knee AND NOT cut", [1, 2]),
        ('left AND "ear" NOT "left ear"', [2]),
        ('"AND" knee', [4]),
        ('"c++"', [5]),
    ],
)
def test_words_phrases_stems_alternatives_and_exclusions(query, rows):
    assert found(query, REPORTS) == rows


@pytest.mark.parametrize(
    ("query", "rows"),
    [
        ('"left ear', [0, 4]),
        ("“left ear”", [0, 4]),
        ("„left ear“", [0, 4]),
        ("« left ear »", [0, 4]),
        ("bolter\u2019s", [5]),
        ("44”", [3]),
        ("e-mail", [3]),
        ('"-mail"', [3]),
        ("-5", [3]),
        ("5*3", [5]),
        ("cut -", [0]),
        ('cut ""', [0]),
        ("OR cut OR OR hand OR", [0, 1]),
        ("knee or", [4]),
        ("OR", [4]),
        ("cut NOT", [0]),
        ("-", [3, 4]),
        ("*", [5]),
        ('"', [3]),
        (r".+ \pL (?i) [a-z] \E", []),
        (" \0 ", []),
    ],
)
def test_what_is_not_quite_syntax_does_what_a_person_would_expect(query, rows):
    assert found(query, REPORTS) == rows


@pytest.mark.parametrize(
    ("query", "hit", "miss"),
    [
        ('"cafe"', "Un CAFÉ noir", "cafés"),
        ('"café"', normalize("NFD", "café"), normalize("NFD", "cafés")),
        ('"strasse"', "Straße", "Hauptstraße"),
        ('"straße"', "STRASSE", "strase"),
        ('"lodz"', "Łódź", "Łódźka"),
        ('"istanbul"', "İSTANBUL", "İstanbullu"),
        ('"file"', "\ufb01le", "pro\ufb01le"),
        ('"λογος"', "ΛΌΓΟΣ", "διάλογος"),
        ('"мой"', "МОЙ дом", "мои дома"),
        ('"كتب"', "كَتَبَ", "مكتب"),
        ('"कम"', "बहुत कम।", "कमी"),
        ('"मल"', "मल", "कोमल"),
        ("काम", "काम", "कम"),
        ('"கல"', "கல", "கல்"),
        ('"北京"', "我在北京工作", "北方的京城"),
        ('"北京 大学"', "在北京大学", "北京的大学"),
        ("「タワー」", "東京タワーへ", "タワ"),
        ("ガス", "ｶﾞｽ漏れ", "カス"),
        ("ｶﾞｽ", "ガス漏れ", "カス"),
        ('"iphone"', "新しいiPhoneを買う", "iPhones"),
        ('"กิน"', "ฉันกินข้าว", "กัน"),
        ("서울*", normalize("NFD", "서울에서"), "동서울"),
        ('"love"', "❤️love❤️", "glove"),
    ],
)
def test_any_script(query, hit, miss):
    assert found(query, [hit, miss]) == [0]
    assert "[" in marked(query, hit)


def test_words_may_be_in_different_cells_but_a_phrase_may_not():
    table = pa.table({"a": ["left", "left ear", None], "b": ["ear", "x", "ear"]})
    for query, rows in [("left ear", [0, 1]), ('"left ear"', [1]), ("ear -left", [2])]:
        assert np.flatnonzero(matching(table, parse(query))).tolist() == rows


def test_rows_keep_their_numbers_across_blocks(tmp_path):
    sizes = np.arange(140_001) % 7 + 0.5
    table = pd.DataFrame({"kind": ["hay"] * 140_000 + ["needle"], "size": sizes})
    assert Project.create(tmp_path / "p", table).search("needle").tolist() == [140_000]


def test_a_table_of_numbers_has_no_words(tmp_path):
    project = Project.create(tmp_path / "p", pd.DataFrame({"size": np.arange(20) * 1.5}))
    assert project.search("3").tolist() == [3] and len(project.search("-ear")) == 20


def test_no_query_fails_and_a_plain_one_finds_the_text_that_it_was_cut_from():
    rng = random.Random(0)
    signs = [*'"“*-()[]\\^$|?+{ \0\n', " OR ", "\u0301", "\u200d"]
    letters = [*"asfißİ\u0131\u017féйё北ｶﾞがकि्한ﷺﻻ²😀\u0958\uf900\u0323\u0301\u0651\u064e\u0345"]
    for _ in range(200):
        query = "".join(rng.choices(signs + letters, k=rng.randint(1, 9)))
        found(query, [query, ""]), marked(query, query)
        text, start = "".join(rng.choices(letters, k=8)), rng.randrange(6)
        assert found(text[start : start + 3], [text]) == [0], ascii((text, start))


def test_the_longest_queries_end_and_longer_ones_are_refused():
    for query in ['"' + "a* " * 66, "a" * 199 + "b", " OR ".join(f'"a{n}"' for n in range(200))]:
        assert found(query, ["a" * 10**5]) == []
    with pytest.raises(LinkwiseError, match="at most 2,000 characters"):
        parse("a " * 1001)
    with pytest.raises(LinkwiseError, match="at most 200 characters"):
        parse("a" * 201)


def test_an_excerpt_shows_each_term_of_a_long_text_and_marks_only_what_matched():
    filler = "année après année " * 2000
    text = f"{filler}a year, an Ear ear {filler}then brûlé {filler}"
    shown = marked('"ear" brul* -knee', text)
    assert shown.startswith("… ") and shown.endswith(" …") and len(shown) < 200
    assert "a year, an [Ear] [ear] année" in shown and "then [brûl]é année" in shown
    assert set(shown.split()[1:3]) <= {"année", "après"}
    assert marked("ear ar", "<b>ear</b>") == "<b>[ear]</b>"
    assert marked("-knee", "ear") == ""
