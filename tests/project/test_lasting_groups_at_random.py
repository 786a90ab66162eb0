"""Random work on 30 uneven groups. After each step, all that the user has done must still hold."""

from dataclasses import dataclass, field

import numpy as np
import pytest

from ..uneven_groups import APART, OVERLAPPING, refined_project, table

pytestmark = pytest.mark.slow

# Played in a random order. A step that needs another follows it in the same line.
EPISODES = [
    "rename agree rest",
    "rename disagree",
    "disagree undo",
    "move overrule",
    "move assign_by_id retract_earlier",
    "assign_by_name",
    "new_cluster",
    "merge undo merge",
    "split",
    "keep_whole",
    "keep_apart undo keep_apart",
    "lock pull_at_lock",
    "set_aside bring_back",
    "free_count assign_by_name fix_count",
    "to_sdec assign_by_id to_guided",
    "append go_back undo",
    "change_roles go_back undo",
]
PLACING = ("move", "assign", "new")
# These make a whole group the user's.
KEEPING = ("rename", "move", "new", "merge", "split", "lock", "verdict")


@dataclass(frozen=True)
class Act:
    kind: str
    rows: list = field(default_factory=list)
    cluster: int | None = None
    id: int | None = None
    name: str | None = None
    gone: int | None = None  # the cluster that a merge ends


class Promises:
    """What a list of standing acts adds up to."""

    def __init__(self, acts):
        self.homes, self.kept, self.names, self.locks, self.aside = {}, set(), {}, {}, set()
        for act in acts:
            self.take(act)

    def take(self, act):
        if act.kind in PLACING:
            self.homes |= dict.fromkeys(act.rows, act.cluster)
        elif act.kind in ("merge", "split"):
            self.homes |= {row: act.cluster for row in act.rows if row in self.homes}
            self.kept.discard(act.gone)
            self.names.pop(act.gone, None)
        elif act.kind == "pair":  # it outranks what was said of its own rows
            self.homes = {row: home for row, home in self.homes.items() if row not in act.rows}
        elif act.kind == "lock":
            self.locks[act.cluster] = act.rows
        elif act.kind in ("aside", "back"):
            self.aside ^= {*act.rows}
        if act.kind in KEEPING:
            self.kept.add(act.cluster)
        if act.name:
            self.names[act.cluster] = act.name


@dataclass(frozen=True)
class Moment:
    version: int
    acts: list
    labels: np.ndarray
    roles: dict


class Machine:
    def __init__(self, folder, spread, seed, caplog):
        self.project, self.table = refined_project(folder, spread), table(spread)
        self.rng, self.caplog = np.random.default_rng(seed), caplog
        self.acts, self.moments, self.used = [], [], set()
        self.last_rows, self.named = {}, {}  # by each id, and by each name, that there ever was
        self.size_at_lock = {}
        self.check(1)

    @property
    def labels(self):
        return self.moments[-1].labels

    # Choosing what to work on

    def members(self, cluster):
        return np.flatnonzero(self.labels == cluster).tolist()

    def clusters(self, count, besides=()):
        """Unlocked, and with rows to spare. The user's own come up more often than the rest."""
        promises = Promises(self.acts)
        free = sorted({*self.labels.tolist()} - {-1, *promises.locks, *besides})
        able = [each for each in free if len({*self.members(each)} - self.used) >= 9]
        odds = np.array([1 + 4 * (each in promises.kept) for each in able])
        return self.rng.choice(able, count, replace=False, p=odds / odds.sum()).tolist()

    def rows(self, cluster, count):
        """Rows that no step has chosen yet, so that two acts clash only by design."""
        unused = sorted({*self.members(cluster)} - self.used)
        chosen = self.rng.choice(unused, count, replace=False).tolist()
        self.used.update(chosen)
        return chosen

    def new_name(self):
        return f"Group {len(self.moments)}"

    # The steps

    def agree(self):
        own, before = self.clusters(self.rng.integers(1, 3)), self.labels
        self.pair(own[0], own[-1], "must" if len(own) == 1 else "cannot")
        others = np.setdiff1d(before, own)
        concerned = np.isin(before, others) | np.isin(self.labels, others)
        assert self.labels[concerned].tolist() == before[concerned].tolist()

    def disagree(self):
        own = self.clusters(self.rng.integers(1, 3))
        self.pair(own[0], own[-1], "cannot" if len(own) == 1 else "must")

    def pair(self, first, second, kind):
        self.insist(*self.rows(first, 1), *self.rows(second, 1), kind)

    def insist(self, a, b, kind):
        self.do(Act("pair", [a, b], id=self.project.answer(a, b, kind)))
        assert (self.labels[a] == self.labels[b]) == (kind == "must")

    def overrule(self):
        moved = self.acts[-1]
        self.insist(moved.rows[0], *self.rows(*self.clusters(1, [moved.cluster]), 1), "must")

    def rename(self):
        [cluster], name = self.clusters(1, Promises(self.acts).names), self.new_name()
        self.project.rename(cluster, name)
        self.do(Act("rename", cluster=cluster, name=name))

    def move(self):
        source, target = self.clusters(2)
        rows = self.rows(source, 3)
        self.do(Act("move", rows, target, self.project.move(rows, target, exact=True).id))

    def assign_by_id(self):
        source, target = self.clusters(2)
        rows = self.rows(source, 1)
        self.do(Act("assign", rows, target, self.project.assign(rows, target)))

    def assign_by_name(self):
        rows, name = self.rows(*self.clusters(1), 2), self.new_name()
        id = self.project.assign(rows, name)
        [cluster] = set(self.project.assignments().query(f"id == {id}")["cluster"])
        # A verdict says where a cluster ends. A name for its rows then says what it is.
        assert cluster not in Promises([e for e in self.acts if e.kind != "verdict"]).kept
        self.do(Act("assign", rows, cluster, id, name))

    def new_cluster(self):
        rows = self.rows(*self.clusters(1), 4)
        self.found("new", rows, self.project.new_cluster(rows, exact=True))

    def split(self):
        [cluster] = self.clusters(1)
        rows = self.project.preview_split(cluster).tolist()
        self.found("split", rows, self.project.split(cluster))

    def found(self, kind, rows, receipt):
        assert receipt.cluster not in self.last_rows
        self.do(Act(kind, rows, receipt.cluster, receipt.id))
        assert set(self.labels[rows]) == {receipt.cluster}

    def merge(self):
        both = self.clusters(2)
        receipt = self.project.merge(*both)
        [gone] = {*both} - {receipt.cluster}
        rows = self.members(gone)
        self.do(Act("merge", rows, receipt.cluster, receipt.id, gone=gone))
        assert set(self.labels[rows]) == {receipt.cluster} and gone not in self.labels

    def keep_whole(self):
        [cluster] = self.clusters(1)
        self.judged([cluster], self.project.keep_whole(cluster))

    def keep_apart(self):
        both = self.clusters(2)
        self.judged(both, self.project.keep_apart(*both))

    def judged(self, clusters, receipt):
        before = self.labels
        self.acts = [*self.acts, *(Act("verdict", [], each, receipt.id) for each in clusters)]
        self.refine()
        assert self.labels.tolist() == before.tolist()

    def lock(self):
        [cluster] = self.clusters(1)
        self.size_at_lock[cluster] = len(self.labels)
        self.do(Act("lock", self.members(cluster), cluster, self.project.lock(cluster).id))

    def pull_at_lock(self):
        self.project.answer(self.acts[-1].rows[0], *self.rows(*self.clusters(1), 1), "must")
        self.refine()

    def set_aside(self):
        rows = self.rows(*self.clusters(1), 4)
        self.do(Act("aside", rows, id=self.project.set_aside(rows, exact=True).id))

    def bring_back(self):
        rows = self.acts[-1].rows[:2]
        self.do(Act("back", rows, id=self.project.bring_back(rows).id))

    def undo(self):
        assert self.project.undo()
        then = self.moments[-2]
        self.acts = then.acts
        self.check(self.project.refine().number)
        assert (self.labels.tolist(), self.project.roles()) == (then.labels.tolist(), then.roles)

    def retract_earlier(self):
        *rest, wrong, later = self.acts
        self.project.retract(wrong.id)
        self.acts = [*rest, later]
        self.refine(taken=self.members(wrong.cluster))
        assert np.mean(self.labels[wrong.rows] == wrong.cluster) < 0.5

    def rest(self):
        before = self.labels
        self.refine()
        assert self.labels.tolist() == before.tolist()

    def free_count(self):
        self.configure(clusters=None)

    def fix_count(self):
        self.configure(clusters=int(self.rng.choice([27, 33])))

    def to_sdec(self):
        self.configure(method="sdec")

    def to_guided(self):
        self.configure(method="guided")

    def configure(self, **settings):
        self.project.configure(**settings)
        self.refine()

    def append(self):
        before = self.labels
        self.project.append(self.table[len(before) : len(before) + 100])
        self.refine()
        assert np.mean(self.labels[: len(before)] != before) <= 0.01

    def change_roles(self):
        ignored = self.rng.choice(self.table.columns, 2, replace=False).tolist()
        self.project.revise(roles=dict.fromkeys(ignored, "ignored"))
        self.refine()

    def go_back(self):
        then = self.moments[-2]
        self.acts = then.acts
        self.check(self.project.return_to(then.version).number)
        assert (self.labels.tolist(), self.project.roles()) == (then.labels.tolist(), then.roles)

    # What must hold after each

    def do(self, act):
        self.acts = [*self.acts, act]
        self.refine(taken=act.rows if act.kind != "lock" else ())

    def refine(self, taken=()):
        """`taken` are the rows that the user's own act may have drawn out of their groups."""
        before, settings = self.labels, self.project.settings
        self.caplog.clear()
        version = self.project.refine()
        if settings.clusters not in (None, version.clusters):
            # The user never has that many groups here, so `guided` has no excuse.
            assert settings.method != "guided"
            assert (reason := self.project._store.jobs.latest().message)
            assert reason in self.caplog.text
        self.check(version.number)
        for cluster in Promises(self.acts).kept:
            rows = np.setdiff1d(np.flatnonzero(before == cluster), taken).astype(int)
            assert not len(rows) or np.mean(self.labels[rows] == cluster) > 0.5, cluster

    def check(self, version):
        labels, promises = self.project.labels(), Promises(self.acts)
        self.moments.append(Moment(version, self.acts, labels, self.project.roles()))
        assert {row: labels[row] for row in promises.homes} == promises.homes
        assert {*self.members(-1)} == promises.aside
        for cluster, rows in promises.locks.items():
            assert np.flatnonzero(labels[: self.size_at_lock[cluster]] == cluster).tolist() == rows
        self.check_ids_and_names(promises)
        predicted = self.project.predict(self.table[: len(labels)])
        assert predicted[labels >= 0].tolist() == labels[labels >= 0].tolist()

    def check_ids_and_names(self, promises):
        names, before = self.project.names(), self.moments[-2:][0].labels
        assert promises.kept <= names.keys() and promises.names.items() <= names.items()
        self.named |= {name: cluster for cluster, name in promises.names.items()}
        for cluster, name in names.items():
            assert self.named.get(name, cluster) == cluster
            rows = {*self.members(cluster)}
            if cluster not in before:  # an id may come back only to rows that it had
                assert rows & self.last_rows.get(cluster, rows), cluster
            self.last_rows[cluster] = rows


@pytest.mark.parametrize(
    ("spread", "seed", "is_blurred"),
    [(APART, 0, False), (OVERLAPPING, 1, False), (OVERLAPPING, 2, True)],
    ids=["apart", "overlapping", "blurred"],
)
def test_groups_last_through_random_work(tmp_path, caplog, monkeypatch, spread, seed, is_blurred):
    monkeypatch.setattr("linkwise.core.model.row_graph.is_blurred", lambda *_: is_blurred)
    machine = Machine(tmp_path / "p", spread, seed, caplog)
    for episode in machine.rng.permutation(EPISODES):
        for step in episode.split():
            print(step)  # a failure then shows the steps that led to it
            getattr(machine, step)()
    assert len(Promises(machine.acts).kept) >= 4
