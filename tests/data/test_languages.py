"""Which encoder texts get by their language, and the texts that an encoder cannot read."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from linkwise import Project
from linkwise.core.data.features import languages
from linkwise.core.data.features.encoding_time import encoder_and_seconds
from linkwise.core.data.features.pretrained import MULTILINGUAL_ENCODER, TEXT_ENCODER
from linkwise.core.store.store import Store

from ..in_memory import build, look

ENGLISH = [
    f"{thing} {fate}"
    for thing in ("login", "vpn", "printer", "sim card", "pizza menu", "data plan")
    for fate in ("error", "down", "ok", "is not working again")
]
DUTCH = [
    f"{thing} {fate}"
    for thing in ("mijn pakket", "de factuur", "het wachtwoord")
    for fate in ("klopt niet", "is nog niet binnen")
]
CHINESE = ["我的卡被拒绝了", "iPhone13无法充电", "登录失败", "退款"]
NAMES = [
    f"{first} {last}"
    for first in ("Jan", "Piotr", "José María", "SØREN")
    for last in ("van der Berg", "Wiśniewski", "de la Cruz", "Jørgensen")
]
CODES = [f"ERR-{n * 7919} zk{n}/vw qx_{n} j.devries{n}@voorbeeld.example" for n in range(20)]
GLAD, CROSS = ["😊😊", "🥰😊", "😍 😊!"], ["👎", "👎👎🏽", "👎💢"]


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (DUTCH, MULTILINGUAL_ENCODER),
        (CHINESE, MULTILINGUAL_ENCODER),
        (ENGLISH + DUTCH, MULTILINGUAL_ENCODER),
        (ENGLISH + DUTCH[:1] * 20, TEXT_ENCODER),
        (ENGLISH, TEXT_ENCODER),
        (NAMES, TEXT_ENCODER),
        (CODES, TEXT_ENCODER),
    ],
    ids=["Dutch", "Chinese", "mixed", "one copied", "terse English", "names", "codes"],
)
def test_the_default_encoder_follows_the_language(texts, expected):
    source, found = look(pd.DataFrame({"text": texts}), roles={"text": "text"})
    assert encoder_and_seconds(source, found, "text", None)[0] == expected


def test_the_choice_is_recorded_and_later_rows_do_not_change_it(tmp_path, monkeypatch):
    monkeypatch.setattr(languages, "MULTILINGUAL_ENCODER", "tfidf")  # it is a large download
    dutch = pd.DataFrame({"text": DUTCH})
    project = Project.create(tmp_path / "p", dutch, roles={"text": "text"})
    project.append(pd.DataFrame({"text": [f"{each} {n}" for each in ENGLISH for n in range(9)]}))
    assert Store(tmp_path / "p").data().survey.plan.text_encoder == "tfidf"
    project.revise(text_encoder="english")
    assert Store(tmp_path / "p").data().recipe.steps[0].encoder == TEXT_ENCODER


def test_an_old_project_with_no_choice_on_record_stays_english_and_says_when_that_is_poor(tmp_path):
    shutil.unpack_archive(Path(__file__).parents[1] / "saved" / "format-2.zip", tmp_path)
    project, rows = Project.open(tmp_path / "texts"), pd.DataFrame({"note": DUTCH})
    notices = project.model().apply(rows, tmp_path / "out.csv")
    project.append(rows)
    data = Store(tmp_path / "texts").data()
    assert data.recipe.steps[0].encoder == data.survey.plan.text_encoder == TEXT_ENCODER
    assert "not in English" in str(notices) and "not in English" in str(project.notes)


@pytest.mark.parametrize("encoder", [None, "tfidf"])
def test_texts_of_emoji_alone_are_read(sentences, encoder):
    made = build([*GLAD, *CROSS, *sentences["text"]], text_encoder=encoder).features
    distances = np.linalg.norm(made.values[:6, None] - made.values, axis=2)
    nearest = np.sort(distances.argsort(1)[:, :3])
    assert nearest.tolist() == [[0, 1, 2]] * 3 + [[3, 4, 5]] * 3
    assert not made.blank.any()


def test_a_word_is_read_though_an_emoji_clings_to_it(sentences):
    made = build(["Nothing😊", "Nothing 😊", "👍🏽Great❤️", *sentences["text"]]).features
    assert not made.blank.any()
    np.testing.assert_allclose(made.values[0], made.values[1], atol=1e-3)


@pytest.mark.parametrize(("encoder", "unknown"), [(None, "ሰላም"), ("tfidf", "x y z")])
def test_a_text_with_no_known_word_joins_no_cluster_and_is_counted(
    tmp_path, sentences, encoder, unknown
):
    table = pd.DataFrame({"text": [*sentences["text"], unknown, "???"]})
    Project.create(tmp_path / "p", table, clusters=2, text_encoder=encoder).refine()
    project = Project.open(tmp_path / "p")
    assert np.flatnonzero(project.labels() < 0).tolist() == [24, 25]
    notices = project.model().apply(table[22:], tmp_path / "out.csv")
    assert pd.read_csv(tmp_path / "out.csv")["cluster"].tolist() == project.labels()[22:].tolist()
    assert 'no word of 2 texts in "text", such as row 24' in str(project.notes)
    assert 'no word of 2 texts in "text", such as row 2' in str(notices)
