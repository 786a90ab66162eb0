from itertools import islice

import numpy as np
import pytest
from sklearn.metrics.cluster import pair_confusion_matrix

from linkwise import LinkwiseError, Project
from linkwise.core.grouping.geometry import ClusterGeometry
from linkwise.core.questions.audit import CLOSE, FAR, INSIDE, draw_pairs, estimate_quality
from linkwise.core.records import AuditPair


def audit(project, count):
    for pair in project.audit_questions(count):
        project.audit(pair.a, pair.b, pair.a % 3 == pair.b % 3, by="simulated")


def test_an_audit_measures_its_own_version_and_never_trains(refined_folder):
    project = Project.open(refined_folder)
    assert project.quality() is None
    audit(project, 40)
    first = project.quality()
    assert (first.precision, first.recall.estimate) == ((1, pytest.approx(0.025 ** (1 / 25)), 1), 1)
    assert (first.pairs, first.out_of_date, len(project.answers())) == (40, False, 0)
    assert project.undo() and project.quality().pairs == 39
    assert project.redo() and project.quality() == first

    project.refine()
    audit(project, 10)
    assert (project.quality().pairs, project.quality().version) == (50, 1)

    project.merge(0, 1)
    project.refine()
    stale = project.quality()
    assert (stale.out_of_date, stale.moved_since, stale.precision.estimate) == (True, 40, 1)
    audit(project, 400)
    fresh = project.quality()
    assert (fresh.version, fresh.out_of_date) == (3, False)
    assert fresh.precision.estimate == pytest.approx(2340 / 3940, abs=0.17)


def test_pairs_wait_for_a_verdict_and_others_are_refused(refined_folder):
    project = Project.open(refined_folder)
    first, second, third = project.audit_questions(3)
    assert project.audit_questions(2) == [first, second]
    project.audit(first.b, first.a, None)
    assert (project.audit_questions(2), project.quality()) == ([second, third], None)
    project.audit(second.a, second.b, np.True_)
    project.audit(second.a, second.b, False)
    assert project.quality().pairs == 1
    with pytest.raises(LinkwiseError, match="True, False or None"):
        project.audit(third.a, third.b, "must")
    sampled = {(each.a, each.b) for each in (first, second, third)}
    with pytest.raises(LinkwiseError, match="not sampled"):
        project.audit(*next((0, b) for b in range(1, 9) if (0, b) not in sampled), True)


@pytest.mark.parametrize(
    ("verdicts", "known"),
    [
        ({CLOSE: "same", FAR: "different"}, [False, False]),
        ({INSIDE: "same", CLOSE: "different", FAR: "skipped"}, [True, False]),
        ({INSIDE: "different", CLOSE: "different", FAR: "different"}, [True, False]),
        ({INSIDE: "different", CLOSE: "same", FAR: "different"}, [True, True]),
    ],
)
def test_a_measure_spans_everything_until_verdicts_support_it(verdicts, known):
    pairs = [AuditPair(0, 1, stratum, 90, 90, 90, said) for stratum, said in verdicts.items()]
    assert [each != (0.5, 0, 1) for each in estimate_quality(pairs)] == known


def geometry_of(labels):
    rng = np.random.default_rng(0)
    return ClusterGeometry(
        labels, rng.random((len(labels), 2)), rng.integers(len(labels), size=(len(labels), 3))
    )


def test_every_pair_comes_once_and_none_with_junk():
    labels = np.array([0, 0, 0, 4, 4, 7, -1])
    pairs = [pair[:2] for pair in draw_pairs(geometry_of(labels), [], np.random.default_rng(0))]
    assert sorted(pairs) == [(a, b) for a in range(6) for b in range(a + 1, 6)]


@pytest.mark.parametrize("flaw", ["noise", "halved", "joined"])
def test_the_intervals_cover_the_true_values(flaw):
    rng = np.random.default_rng(0)
    truth = rng.choice(6, 600, p=[0.4, 0.2, 0.1, 0.1, 0.1, 0.1])
    labels = {
        "noise": np.where(rng.random(600) < 0.2, rng.integers(6, size=600), truth),
        "halved": 2 * truth + rng.integers(2, size=600),
        "joined": truth // 2,
    }[flaw]
    (_, wrongly_joined), (split, joined) = pair_confusion_matrix(truth, labels)
    real, geometry, covered = (
        joined / (joined + np.array([wrongly_joined, split])),
        geometry_of(labels),
        [],
    )
    for _ in range(60):
        pairs = [
            pair._replace(verdict="same" if truth[pair.a] == truth[pair.b] else "different")
            for pair in islice(draw_pairs(geometry, [], rng), 100)
        ]
        intervals = np.array(estimate_quality(pairs))
        covered.append((intervals[:, 1] <= real) & (real <= intervals[:, 2]))
        assert intervals[0, 2] - intervals[0, 1] < 0.3
    assert (np.mean(covered, axis=0) >= 0.85).all()


def test_a_new_audit_hides_a_finished_one_only_once_it_has_enough_verdicts(refined_folder):
    project = Project.open(refined_folder)
    audit(project, 60)
    project.merge(0, 1)
    project.refine()
    audit(project, 49)
    assert (project.quality().version, project.quality().pairs) == (1, 60)
    audit(project, 1)
    assert (project.quality().version, project.quality().pairs) == (2, 50)
