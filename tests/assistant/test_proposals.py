"""A model proposes a codebook, or names and descriptions. Nothing changes until they are taken."""

import pytest

from benchmarks.chat_stand_in import completion, failure
from linkwise import ChatModel, LinkwiseError, Project

from ..reports import PARTS


@pytest.fixture
def model(server):
    return ChatModel(server.url, "tiny")


def test_a_codebook_is_proposed_from_a_sample_and_a_sentence(project, server, model, table):
    server.respond = lambda request: "Sure:\n1. **Toe**: Any toe.\n2. Knee: Again\n3. Eye: An eye."
    proposed = project.propose_codebook(model, "by the injured body part")
    assert proposed.to_numpy().tolist() == [["Toe", "Any toe."], ["Eye", "An eye."]]
    (request,) = server.requests
    assert "by the injured body part" in request.body["messages"][0]["content"]
    assert 50 < len(request.rows) < 100 and {*request.rows} < {*table["text"]}
    assert "secret" not in str(request.body)
    assert project.codebook()["name"].tolist() == PARTS
    project.list_groups(proposed)
    assert project.codebook()["description"][:2].tolist() == ["Any toe.", "An eye."]


def test_a_sample_shrinks_to_fit_and_a_cut_off_reply_keeps_its_whole_lines(
    new_folder, server, model, caplog
):
    cut_off = completion("Low: Small values.\nHigh: Lar", "length")
    server.respond = lambda request: failure(413, "") if len(request.rows) > 50 else cut_off
    proposed = Project.open(new_folder).propose_codebook(model, "by size")
    assert proposed["name"].tolist() == ["Low"]
    assert "cut off before its end, so some groups may be missing" in caplog.text


def test_a_reply_without_proposals_is_quoted(project, server, model):
    server.respond = lambda request: "I would rather not."
    with pytest.raises(LinkwiseError, match="It began: 'I would rather not"):
        project.propose_codebook(model, "by body part")
    with pytest.raises(LinkwiseError, match="Say in one sentence"):
        project.propose_codebook(model, " ")


def test_groups_are_named_or_only_described_and_a_failure_keeps_the_rest(
    refined_folder, server, model, caplog
):
    project = Project.open(refined_folder)
    first, second, _ = project.names()
    project.rename(first, "Ants")
    replies = iter(["Insects: Small ones.", "Bees: They fly.", failure(404, "Gone")])
    server.respond = lambda request: next(replies)
    assert project.propose_names(model).to_numpy().tolist() == [
        [first, "Ants", "Small ones."],
        [second, "Bees", "They fly."],
    ]
    assert "Gone" in caplog.text
    assert "groups are: Ants; Bees." in server.requests[2].body["messages"][0]["content"]
    assert not any("kind" in each for each in server.rows)
    assert project.codebook()["name"].tolist() == ["Ants"]
    server.respond = lambda request: "Insects: Small ones."
    assert project.propose_names(model, "Ants")["name"].tolist() == ["Insects"]
