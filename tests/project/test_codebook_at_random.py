"""Random work under a closed codebook. The reports are made up."""

import random
from contextlib import suppress

import numpy as np
import pytest

from linkwise import LinkwiseError, Project

from ..reports import PARTS, reports

TEXTS, PART = reports(260, 3)
STEPS = 26


def act(project, rng):
    rows, (one, other) = rng.sample(range(len(project)), 4), rng.sample(PARTS, 2)
    rng.choice(
        [
            lambda: project.assign(rows[0], one),
            lambda: project.assign(rows, one),
            lambda: project.assign(rows[0], "Other"),
            lambda: project.answer(rows[0], rows[1], rng.choice(["must", "cannot", "should"])),
            lambda: project.move(rows, one),
            lambda: project.set_aside(rows[:1], exact=True),
            lambda: project.merge(one, other),
            lambda: project.lock(one),
            lambda: project.edit_group(one, keywords=other),
            lambda: project.list_groups(rng.sample(PARTS, 3), closed=True),
            lambda: project.configure(clusters=rng.choice([None, 7])),
            lambda: project.append(TEXTS.iloc[200 + rows[0] % 50 :][:10]),
            lambda: project.assist(lambda texts, groups: [one] * len(texts), rows=3),
            project.undo,
        ]
    )()


@pytest.mark.slow
@pytest.mark.parametrize("seed", [0, 1])
def test_every_row_stays_in_a_group_of_the_users(tmp_path, seed):
    rng = random.Random(seed)
    project = Project.create(
        tmp_path / "p", TEXTS[:200], text_encoder="tfidf", groups=PARTS, closed=True
    )
    project.configure(overrides={"steps": 5})
    project.refine()
    for step in range(STEPS):
        with suppress(LinkwiseError):  # such as for a group that is locked, or has gone
            act(project, rng)
        project.refine()
        labels, groups = project.labels(), project._state.groups()
        strangers = [e for e in np.unique(labels[labels >= 0]) if not groups[e].is_listed]
        assert all(groups[each].is_held for each in strangers), f"after step {step}"
        assert 0 < project.accuracy().estimate <= 1
        assert all(each.offered for each in project.check_questions(3))
        assert all(each.offered for each in project.group_questions(9))
