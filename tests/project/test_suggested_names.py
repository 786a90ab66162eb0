import numpy as np
import pandas as pd
import pytest

from linkwise import Project
from linkwise.core.project.clusters import names_for

WHEN = ["today", "for Monday", "at noon", "now", "please", "tonight"]
TOPICS = {
    "Set an alarm": ["set an alarm {}", "I want to set an alarm {}", "set my alarms {}"],
    "Remove the alarm": ["remove the alarm {}", "could you remove the alarm {}?"],
    "Card is not working": ["my card is not working {}", "Help, the card is not working {}"],
    "Turn off the lights": ["turn off the lights {}", "Olly, turn off the lights {}"],
    "iPhone stolen": ["iPhone stolen {}", "had my iPhone stolen {}"],
    "天气预报": ["{} 天气预报", "天气预报 {}"],
}


@pytest.fixture(scope="module")
def requests(tmp_path_factory):
    """A project that was never refined, and the rows of each topic."""
    lines = [(t, e.format(w)) for t, wordings in TOPICS.items() for e in wordings for w in WHEN]
    table = pd.DataFrame(lines, columns=["topic", "text"])
    folder = tmp_path_factory.mktemp("requests") / "p"
    project = Project.create(
        folder, table, label="topic", roles={"text": "text"}, text_encoder="tfidf"
    )
    return project._state, [np.flatnonzero(table["topic"] == each) for each in TOPICS]


def test_texts_are_named_by_a_whole_typical_phrase(requests):
    assert names_for(*requests) == [*TOPICS]


def test_a_parent_gets_a_broader_name(requests):
    state, (setting, removing, *_) = requests
    assert names_for(state, [np.r_[setting, removing]], broad=True) == ["Alarm"]


def test_a_name_that_is_taken_is_not_suggested_in_other_words(requests):
    state, (setting, *_) = requests
    (name,) = names_for(state, [setting], taken=["SET MY ALARMS"])
    assert name in ("Alarm", "Set")


def test_a_table_is_named_by_its_columns_even_in_the_middle(tmp_path):
    table = pd.DataFrame(
        {"petal_length (cm)": np.arange(90) + 0.5, "wilted": ["yes"] * 30 + ["no"] * 60}
    )
    state = Project.create(tmp_path / "p", table)._state
    assert names_for(state, np.split(np.arange(90), 3)) == [
        "Wilted: yes, low petal length",
        "Wilted: no, medium petal length",
        "Wilted: no, high petal length",
    ]


def test_rows_without_words_are_named_for_a_typical_one(tmp_path):
    state = Project.create(tmp_path / "p", np.arange(40.0).reshape(20, 2))._state
    sets = [np.arange(5), np.array([9]), np.array([], int)]
    assert names_for(state, sets, ["like row 9"]) == ["Like row 2", "Like row 9 (2)", "No rows"]


def test_suggestions_avoid_the_users_names_and_stay_when_one_is_accepted(refined_folder):
    project = Project.open(refined_folder)
    first = project.suggested_names()
    project.rename(0, first[0])
    assert [project.suggested_names()[each] for each in (1, 2)] == [first[1], first[2]]
    project.rename(0, first[1].upper())
    project.set_parent([0], first[2])
    names = {each.casefold() for each in project.suggested_names().values()}
    assert len(names) == 3 and not names & {first[1].casefold(), first[2].casefold()}
