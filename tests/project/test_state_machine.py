"""Random steps on a project, and on a model that keeps only what should stand."""

import random
from dataclasses import dataclass, field

import numpy as np
import pytest

from linkwise import Project

PEOPLE = ("simulated a", "simulated b")


@dataclass
class Model:
    given: dict = field(default_factory=dict)  # by id: an answer's pair and kind, or a fix's kind
    standing: set = field(default_factory=set)
    done: dict = field(default_factory=lambda: {each: [] for each in PEOPLE})
    versions: dict = field(default_factory=dict)  # by number: what stood, and the labels
    clusters: int = 3

    def do(self, person, added=(), removed=(), replaced_version=None):
        self.done[person].append(({*added}, {*removed}, replaced_version))
        self.standing = (self.standing - {*removed}) | {*added}

    def fixes(self):
        return [
            self.given[id] for id in sorted(self.standing) if self.given[id] in ("merge", "split")
        ]

    def cluster_count(self):
        return max(self.clusters + self.fixes().count("split") - self.fixes().count("merge"), 2)


class Machine:
    def __init__(self, folder, seed):
        self.folder, self.rng, self.project = folder, random.Random(seed), Project.open(folder)
        self.project.configure(overrides={"steps": 30})
        self.model = Model()
        self.refine(None)

    def answer(self, person):
        a, b = self.rng.sample(range(120), 2)
        kind = self.rng.choice(["cannot", "should-not"] if (a - b) % 3 else ["must", "should"])
        key = str(self.rng.random())
        id, again = (self.project.answer(a, b, kind, by=person, key=key) for _ in range(2))
        assert id == again and id not in self.model.given
        self.model.given[id] = (a, b, kind, person)
        self.model.do(person, [id])

    def retract(self, person):
        if self.model.standing:
            self.project.retract(id := self.rng.choice(sorted(self.model.standing)), by=person)
            self.model.do(person, removed=[id])

    def undo(self, person):
        assert self.project.undo(by=person) == bool(self.model.done[person])
        if self.model.done[person]:
            added, removed, replaced_version = self.model.done[person].pop()
            self.model.standing = (self.model.standing - added) | removed
            if replaced_version:
                assert self.project.labels().tolist() == replaced_version[1]
                self.model.versions[max(self.model.versions) + 1] = replaced_version

    def merge(self, person):
        self.refine(person)
        if self.model.cluster_count() > 2:
            labels = self.project.labels()
            pair = self.rng.sample(np.unique(labels).tolist(), 2)
            after = self.fixed(person, "merge", self.project.merge(*pair, by=person))
            assert np.mean(after[np.isin(labels, pair)] == pair[0]) > 0.9

    def split(self, person):
        self.refine(person)
        labels = self.project.labels()
        cluster = np.bincount(labels).argmax()
        leaving = self.project.preview_split(cluster)
        receipt = self.project.split(cluster, by=person)
        assert np.mean(self.fixed(person, "split", receipt)[leaving] == receipt.cluster) > 0.7

    def fixed(self, person, kind, receipt):
        self.model.given[receipt.id] = kind
        self.model.do(person, [receipt.id])
        self.refine(person)
        return self.project.labels()

    def refine(self, _person):
        version = self.project.refine()
        assert version.clusters == self.model.cluster_count()
        self.published(version)

    def return_(self, person):
        number = self.rng.choice(sorted(self.model.versions)[-15:])
        then, labels = self.model.versions[number]
        last, now = self.model.versions[max(self.model.versions)], self.model.standing
        version = self.project.return_to(number, by=person)
        self.model.do(person, then - now, now - then, last)
        assert self.project.labels().tolist() == labels
        self.published(version)

    def published(self, version):
        assert version.number == max(self.model.versions, default=1) + 1
        self.model.versions[version.number] = self.model.standing, self.project.labels().tolist()

    def reopen(self, _person):
        if self.rng.random() < 0.5:  # from the backup
            (self.folder / "project.db").unlink()
        self.project = Project.open(self.folder)

    def check(self):
        model, answers = self.model, self.project.answers()
        found = {id: (*rest,) for id, *rest in answers[["id", "a", "b", "kind", "by"]].to_numpy()}
        found |= dict(self.project.fixes()[["id", "kind"]].to_numpy())
        assert found == {id: model.given[id] for id in model.standing}
        assert self.project.settings.clusters == model.cluster_count()
        assert self.project.labels().tolist() == model.versions[max(model.versions)][1]


@pytest.mark.parametrize("seed", range(2))
def test_a_project_does_what_the_model_does(refined_folder, seed):
    machine = Machine(refined_folder, seed)
    counts = {"answer": 20, "retract": 6, "undo": 8, "reopen": 6, "return_": 3}
    counts |= {"refine": 1, "merge": 2, "split": 2}
    steps = [name for name, count in counts.items() for _ in range(count)]
    for step in machine.rng.sample(steps, len(steps)):
        getattr(machine, step)(machine.rng.choice(PEOPLE))
        machine.check()
