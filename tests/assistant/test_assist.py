"""`Project.assist`: which rows are read, what is sent, and that none is paid for twice."""

import itertools
import zipfile

import numpy as np
import pandas as pd
import pytest

from benchmarks.chat_stand_in import completion, failure
from linkwise import ChatModel, LinkwiseError, Project
from linkwise.core.errors import StorageError
from linkwise.core.project.team import spot_checked
from linkwise.core.store.answer_log import AnswerLog

from ..reports import PARTS

KEY = "made-up-key-0123456789"


class Reader:
    """It names a text's last word, and remembers its batches."""

    def __init__(self, answer=lambda text: text.split()[-1]):
        self.answer, self.batches = answer, []

    def __call__(self, texts, groups):
        self.batches.append(texts)
        self.groups = groups
        return [*map(self.answer, texts)]

    @property
    def texts(self):
        return [*itertools.chain(*self.batches)]


def read_rows(project):
    return project.assignments().query("labelled_by == 'assistant'")


def test_a_function_reads_in_batches_with_a_refinement_after_each(project, table):
    reader, fractions = Reader(), []
    count = project.assist(reader, rows=30, by="Llama 3", progress=lambda _, f: fractions.append(f))
    assert (count, [*map(len, reader.batches)]) == (30, [25, 5])
    assert reader.groups == {name: f"A hurt {name}" for name in PARTS}
    assert project.history()["assignments"].tolist() == [0, 25, 30]
    read = read_rows(project)
    assert sorted(table["text"][read["row"]]) == sorted({*reader.texts})
    assert [each.split()[-1] for each in table["text"][read["row"]]] == read["group"].tolist()
    (member,) = project.people().itertuples()
    assert (member.by, member.assignments, member.is_assistant) == ("Llama 3", 30, True)
    assert 0 < member.error_rate < 0.3
    assert fractions == sorted(fractions) and fractions[-1] == 1


def test_it_reads_no_row_that_someone_has_dealt_with_and_stops_when_none_is_left(project, table):
    project.assign(range(50), [each.split()[-1] for each in table["text"][:50]], by="Ana")
    project.assign(range(50, 110), "knee")
    project.set_aside([110], exact=True)
    reader = Reader(lambda text: None if text == table["text"][111] else "Finger")
    assert project.assist(reader) == 8
    assert sorted(reader.texts) == sorted(table["text"][111:])
    assert project.assist(reader) == 0
    assert len(reader.batches) == 1
    with pytest.raises(LinkwiseError, match='"Ana" is a person in this team'):
        project.assist(reader, by="ana")


def test_a_persons_answer_wins_even_while_it_reads_and_is_no_disagreement(project, table):
    rows = pd.Series(table.index, table["text"])

    def read(texts, groups):
        project.assign(rows[texts[0]], "ankle", by="Ana")
        corrected.extend(rows[texts[:2]])
        return ["knee"] * len(texts)

    corrected = []
    assert project.assist(read, rows=5) == 4
    project.assign(corrected[1], "ankle", by="Ana")
    project.refine()
    assert {project.names()[each] for each in project.labels()[corrected]} == {"ankle"}
    assert (project.disagreements(), project.agreement().rows) == ([], 0)


def test_what_is_no_listed_name_is_unsure_and_founds_no_group(project, caplog):
    replies = iter(["Elbow", None, np.nan, 3, "Other", " KNEE "])
    assert project.assist(Reader(lambda text: next(replies)), rows=6) == 1
    assert read_rows(project)["group"].tolist() == ["knee"]
    assert sorted(project.names().values()) == sorted(PARTS)
    assert "named no listed group: 5 rows" in caplog.text


@pytest.mark.parametrize("returned", [None, "knee", ["knee"] * 3])
def test_a_reader_that_returns_the_wrong_shape_assigns_nothing(project, returned):
    with pytest.raises(LinkwiseError, match="for each of its 4 texts"):
        project.assist(lambda texts, groups: returned, rows=4)
    assert project.assignments().empty


def test_no_row_is_paid_for_again_after_an_undo_or_a_retraction(project, folder):
    reader = Reader()
    project.assist(reader, rows=10)
    first = read_rows(project)[["row", "group"]].to_numpy().tolist()
    for take_back in (project.undo, lambda: project.retract_all("Assistant")):
        take_back()
        assert project.assignments().empty
        assert Project.open(folder).assist(reader, rows=10) == 10
        assert read_rows(project)[["row", "group"]].to_numpy().tolist() == first
    assert len(reader.texts) == 10
    project.retract_all("Assistant")
    project.edit_group("knee", description="The kneecap too")
    project.assist(reader, rows=10)
    assert len(reader.texts) == 20  # another codebook is another question


def test_replies_outlast_a_crash_before_their_batch_is_stored(project, folder, monkeypatch):
    def crash(*_given):
        raise StorageError("The disk is full.")

    reader = Reader()
    with monkeypatch.context() as patch, pytest.raises(StorageError):
        patch.setattr(AnswerLog, "act_on_plan", crash)
        project.assist(reader, rows=10)
    with (folder / "replies.jsonl").open("a") as file:
        file.write('\n["torn')
    assert Project.open(folder).assist(reader, rows=12) == 12
    assert len(reader.texts) == len({*reader.texts}) == 12


def test_a_failure_or_a_stop_keeps_every_reply_and_the_next_run_goes_on(project, server):
    model, answer, turns = ChatModel(server.url, "tiny"), server.respond, itertools.count()
    limit = failure(429, "No credit", "insufficient_quota")
    server.respond = lambda request: answer(request) if next(turns) < 7 else limit
    with pytest.raises(LinkwiseError, match="quota"):
        project.assist(model, rows=20)
    assert len(read_rows(project)) == 7

    def stop(_stage, fraction):
        if fraction:
            raise KeyboardInterrupt

    server.respond, server.requests = answer, []
    with pytest.raises(KeyboardInterrupt):
        project.assist(model, rows=20, progress=stop)
    assert len(read_rows(project)) == 7 + len(server.requests) < 27
    assert project.assist(model, rows=5) == 5
    assert read_rows(project)["row"].is_unique
    assert len(server.rows) == len({*server.rows})


def test_a_refused_row_is_not_sent_again_but_one_that_was_too_long_is(project, server, table):
    project.assign(range(3, 120), "knee")
    troubles = [completion(None, refusal="No."), failure(413, "")]
    server.respond = lambda request: dict(zip(table["text"], troubles, strict=False)).get(
        request.rows[0], "ankle"
    )
    model = ChatModel(server.url, "tiny")
    assert project.assist(model) == 1
    server.respond, server.requests = lambda request: "ankle", []
    assert project.assist(model) == 1
    assert server.rows == [table["text"][1]]


def test_rows_that_come_while_it_reads_cost_no_reply(project, table):
    def answer(text):
        if len(project) == 120:
            project.append(table[:1].assign(text="a new knee"))
        return text.split()[-1]

    reader = Reader(answer)
    assert project.assist(reader, rows=3) == 3
    assert sorted(reader.texts) == sorted(table["text"][read_rows(project)["row"]])


def test_a_spot_check_counts_its_mistakes(project):
    project.assist(lambda texts, groups: ["knee"] * len(texts), rows=25, by="Careless")
    own = {*read_rows(project)["row"]}
    judged = [row for row in project.spot_check_rows(120) if row in own][:4]
    for row, group in zip(judged, ["knee", "ankle", "finger", None], strict=True):
        project.spot_check(row, group)
    assert spot_checked(project._state) == {"Careless": (2, 3)}


def test_only_one_assistant_works_on_a_project_at_a_time(project, folder):
    with pytest.raises(LinkwiseError, match="at work on this project already"):
        project.assist(lambda texts, groups: Project.open(folder).assist(Reader()))


def test_what_is_sent_is_what_the_preview_shows_and_the_key_is_kept_nowhere(
    project, server, table, tmp_path, caplog
):
    project.assign([0, 1, 2], ["knee", "knee", "ankle"])
    project.assign(range(3, 119), "finger")  # a selection gives no examples
    model = ChatModel(server.url, "tiny", key=KEY)
    preview = project.preview_assist(model)
    assert server.requests == []
    assert (preview.url, preview.rows, preview.examples) == (server.url, 1, 3)
    assert project.assist(model) == 1
    (request,) = server.requests
    assert request.body["messages"] == preview.messages
    sent = [each["content"] for each in preview.messages]
    assert sorted(sent[2::2]) == ["ankle", "knee", "knee"]
    assert sent[-1] == f"<row>\n{table['text'][119]}\n</row>"
    assert 0.5 < preview.tokens / len("".join(sent).split()) < 3
    assert "secret" not in str(request.body)
    assert f'"tiny" at {server.url}' in caplog.text and 'Columns: "text"\n' in caplog.text
    assert project.people()["by"].tolist() == [None, "tiny"]
    project.save_archive(tmp_path / "p.zip")
    with zipfile.ZipFile(tmp_path / "p.zip") as archive:
        kept = [*map(archive.read, archive.namelist()), caplog.text.encode()]
    kept += [each.read_bytes() for each in tmp_path.rglob("*") if each.is_file()]
    assert not any(KEY.encode() in each for each in kept)


def test_a_tables_row_is_its_filled_cells_that_are_learned_from(tmp_path, blobs):
    cells = blobs[["a", "kind"]].round(1).assign(note="secret", size=["big", "small", None] * 40)
    cells.loc[0, "a"] = -99
    given = {"label": "kind", "ignore": ["note"], "gaps": [-99], "groups": ["Big", "Small", "Odd"]}
    project = Project.create(tmp_path / "p", cells[:24], **given)
    reader = Reader(lambda text: text.partition("size: ")[2] or "Odd")
    assert project.assist(reader) == 24
    assert {"size: big", f"a: {cells['a'][1]}\nsize: small", f"a: {cells['a'][2]}"} < {
        *reader.texts
    }
    assert len(reader.texts) == len({*reader.texts}) < 24  # copies share one reply
    names = [project.names()[each] for each in project.labels()]
    assert names == ["Big", "Small", "Odd"] * 8


def test_it_says_what_a_project_lacks(tmp_path, new_folder, blobs):
    with pytest.raises(LinkwiseError, match="at least two named groups"):
        Project.open(new_folder).assist(Reader())
    vectors = Project.create(tmp_path / "vectors", blobs[[*"abcd"]].to_numpy(), groups=PARTS)
    with pytest.raises(LinkwiseError, match="reads texts and tables"):
        vectors.assist(Reader())
