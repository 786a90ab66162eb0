import pytest

from linkwise import LinkwiseError, Project
from linkwise.core.hosting import public_demo
from linkwise.core.hosting.public_demo import PublicDemo


@pytest.fixture
def demo(tmp_path, refined_folder):
    return PublicDemo(tmp_path, [refined_folder])


def test_each_guest_has_a_private_copy(demo, refined_folder):
    demo.open("one", "blobs").project.answer(0, 3, "must")
    others = demo.open("two", "blobs"), demo.samples["blobs"]
    assert [len(each.project.answers()) for each in (demo.get("one", "blobs"), *others)] == [
        1,
        0,
        0,
    ]
    assert Project.open(refined_folder).answers().empty
    with pytest.raises(LinkwiseError, match="no sample"):
        demo.open("two", demo.get("one", "blobs").folder.name)


@pytest.mark.parametrize("limit", ["LIFE_MINUTES", "_IDLE_MINUTES"])
def test_copies_are_few_and_expire(demo, monkeypatch, limit):
    monkeypatch.setattr(public_demo, "MOST_COPIES", 1)
    folder = demo.open("one", "blobs").folder
    demo.remove_expired()
    with pytest.raises(LinkwiseError, match="full"):
        demo.open("two", "blobs")
    monkeypatch.setattr(public_demo, limit, 0)
    demo.remove_expired()
    with pytest.raises(LinkwiseError, match="expired"):
        demo.get("one", "blobs")
    assert not folder.exists() and demo.open("two", "blobs").version().number == 1


def test_a_guest_has_only_so_many_actions(demo):
    demo.open("one", "blobs")
    assert demo.admit("one", "blobs", public_demo.MOST_ACTIONS - 2) == public_demo.MOST_ACTIONS - 2
    assert [demo.admit("one", "blobs", 3) for _ in range(2)] == [2, 0]
    assert demo.get("one", "blobs").version().number == 1


def test_strangers_are_not_told_who_answered(tmp_path, refined_folder):
    project = Project.open(refined_folder)
    project.answer(0, 3, "must", by="Zoë Quill")
    project.answer(1, 4, "must", by="zoë  quill")
    project.assign([2], "Cats", by="Xavier")
    project.answer(5, 8, "must", by="Wilhelmina")
    project.retract_all("Wilhelmina", by="Xavier")
    copy = PublicDemo(tmp_path, [refined_folder]).open("one", "blobs")
    assert list(copy.project.people()["by"]) == ["Person 1", "Person 2"]
    stored = (copy.folder / "project.db").read_bytes()
    assert not any(name in stored for name in (b"uill", b"Xavier", b"Wilhelmina"))
    assert list(project.people()["by"]) == ["Zoë Quill", "Xavier"]
