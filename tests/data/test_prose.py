"""Mails, markup and repeated text: what a text says is learned from, and nothing else."""

import json
from dataclasses import replace
from email.message import EmailMessage

import numpy as np
import pandas as pd
import pytest

from linkwise import Project, load_model
from linkwise.core.data.boilerplate import find_boilerplate, without_boilerplate
from linkwise.core.data.column import Part
from linkwise.core.data.features.recipe import Recipe, json_array
from linkwise.core.data.plain_text import plain_text
from linkwise.core.metrics import accuracy

from ..in_memory import build, look, new_features

TOPICS = {
    "billing": "invoice refund charge payment receipt discount",
    "delivery": "parcel courier warehouse driver tracking doorstep",
    "login": "password lockout reset passcode username token",
}
DISCLAIMER = "This message is confidential. If it was not meant for you, delete it at once."
DRESSES = [
    "{}",
    '<table width="100%"><tr><td align="left"><span class="x">{}&nbsp;</span></td></tr></table>',
    "Dear support team,\n{}\n\nKind regards,\nAnn Lee | Acme Widgets | Tel 555 0100\n" + DISCLAIMER,
    "CAUTION: this came from outside the firm. Open no attachments.\n\n{} Sent from my phone",
]


@pytest.fixture(scope="module")
def tickets():
    rng, rows = np.random.default_rng(0), []
    for topic in [*TOPICS] * 24:
        words = rng.permutation(TOPICS[topic].split())
        rows.append((topic, "My {} and {} disagree with the {} and {}.".format(*words)))
    return pd.DataFrame(rows, columns=["topic", "text"])


def dressed(tickets, dresses=DRESSES):
    texts = [dresses[n % len(dresses)].format(text) for n, text in enumerate(tickets["text"])]
    return tickets.assign(text=texts)


def mail(subject, body, **how):
    message = EmailMessage()
    message["From"], message["Subject"] = "ann@example.org", subject
    message.set_content(body, **how)
    return message


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        ("<div><style>p {color: red}</style><p>Caf&eacute;</p><p>b<b>ill</b></p>", "Café\nbill"),
        ("&lt;p&gt;Tom &amp;amp; Jo&lt;/p&gt;", "Tom & Jo"),
        ("<div>" * 5000 + "deep</div>", "deep"),
        ("[b]See[/b] [the form](https://example.org/f) https://example.org/x", "See  the form"),
        ("if a <b or c> d, ask <ann@example.org> or AT&T for <unk>", None),
        ("https://example.org/only", None),
        ("From: Ann\nSubject: Hello\nProblem: no card\n\nThanks", None),
    ],
    ids=range(7),
)
def test_markup_goes_and_text_that_resembles_it_stays(text, plain):
    assert plain_text(text) == (plain or text)


def test_markup_and_repeated_text_give_the_features_of_the_bare_texts(tickets):
    bare = build(tickets, "topic", text_encoder="tfidf")
    found = build(dressed(tickets), "topic", text_encoder="tfidf")
    np.testing.assert_allclose(found.features.values, bare.features.values, atol=1e-5)
    assert bare.notes == []
    assert 'many texts in "text" repeat it' in found.notes[0]
    verbatim = build(dressed(tickets), "topic", text_encoder="tfidf", verbatim=True)
    assert {"td", "confidential"} < {*verbatim.features.recipe.steps[0].terms}


def test_what_a_text_is_about_stays_however_often_it_recurs(tickets):
    subjects = [f"About {topic}\n\n{text}" for topic, text in tickets.to_numpy()]
    canned = [f"My card was declined at the till of a shop today. Order {n}." for n in range(30)]
    assert find_boilerplate([*subjects, *canned, *["Very good."] * 30]) == {}
    keys = find_boilerplate(dressed(tickets)["text"])
    assert without_boilerplate(DISCLAIMER, keys) == DISCLAIMER


def test_a_field_with_only_markup_is_a_gap(tickets):
    rows = pd.DataFrame({"text": [*tickets["text"][:9], "<p><br></p>", "&nbsp;"]})
    assert build(rows, text_encoder="tfidf").features.blank.tolist() == [False] * 9 + [True] * 2


def test_names_batches_and_the_saved_model_see_only_the_words(tickets, tmp_path):
    options = {"label": "topic", "text_encoder": "tfidf", "clusters": 3}
    project = Project.create(tmp_path / "p", dressed(tickets[:48]), **options)
    signed = dressed(tickets[48:], ["<p>{}</p><p>Yours faithfully, the Globex desk</p>"])
    project.append(signed)
    project.refine()
    assert accuracy(pd.factorize(tickets["topic"])[0], project.labels()) == 1
    words = set(" ".join(project.suggested_names().values()).lower().split())
    assert words <= {*" ".join(tickets["text"]).lower().replace(".", "").split()}
    project.save_model(tmp_path / "model")
    model = load_model(tmp_path / "model")
    expected = model.predict_table(tickets[48:])
    for rows in (signed, dressed(tickets[48:])):
        pd.testing.assert_frame_equal(model.predict_table(rows), expected)
    assert b"Globex" not in (tmp_path / "model").read_bytes()


def test_a_mail_is_its_subject_and_its_body(tmp_path):
    both = mail("Both", "plain words")
    both.add_alternative("<p>marked words</p>", subtype="html")
    both.add_attachment(b"%PDF", maintype="application", subtype="pdf", filename="a.pdf")
    mails = {
        "1.eml": mail("Où est-il?", "À bientôt", cte="base64"),
        "2.EML": mail("Latin", "Grüße", charset="iso-8859-1", cte="8bit"),
        "3.eml": mail("Page", "<h1>Caf&eacute;</h1>open", subtype="html", cte="quoted-printable"),
        "4": both,
        "5.eml": mail("Odd", b"x", maintype="text", subtype="plain", params={"charset": "odd"}),
    }
    for name, message in mails.items():
        (tmp_path / name).write_bytes(message.as_bytes())
    source, _ = look(tmp_path)
    texts = source.column("text").text.tolist()
    assert texts == [
        "Où est-il?\n\nÀ bientôt",
        "Latin\n\nGrüße",
        "Page\n\nCafé\nopen",
        "Both\n\nplain words",
    ]
    assert "5.eml: a faulty mail" in source.notes[0]
    assert plain_text(mails["1.eml"].as_string()) == texts[0]  # as in a table's cell


def test_a_recipe_from_before_mails_were_decoded_reads_them_as_it_did(tickets, tmp_path):
    for place, text in enumerate(dressed(tickets)["text"][:20]):
        (tmp_path / f"{place}.eml").write_bytes(mail("Help", text).as_bytes())
    dataset = build(tmp_path, text_encoder="tfidf", verbatim=True)
    assert "mime" in dataset.features.recipe.steps[0].terms
    arrays = dataset.features.recipe.arrays()
    saved = json.loads(arrays["json"].tobytes())
    saved["habits"] = {"rows": 20, "decimal": ".", "day_first": None}
    recipe = Recipe.load({**arrays, "json": json_array(saved)})
    assert recipe.habits == Part(20)
    old = replace(dataset, features=replace(dataset.features, recipe=recipe))
    np.testing.assert_allclose(new_features(old, tmp_path), dataset.features.values, atol=1e-5)
