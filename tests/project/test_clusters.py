import numpy as np
import pandas as pd
import pytest

from linkwise import LinkwiseError, Project


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    """Made-up orders of three kinds, in turn. Row 89 lies far from all others."""
    rng, kind = np.random.default_rng(0), np.arange(90) % 3
    table = pd.DataFrame(
        {
            "order": [f"A-{number:03}" for number in range(90)],
            "weight": rng.normal(np.array([1, 2, 20])[kind], 0.2).round(2),
            "price": rng.normal(np.array([90, 10, 12])[kind], 1).round(2),
            "noise": np.r_[rng.normal(size=89), 9].round(2),
            "aisle": np.array(["Gifts", "Food", "Garden"])[kind],
            "sold": (np.datetime64("2024-01-01") + np.arange(90)).astype(str),
            "secret": np.array(["ring", "bread", "soil"])[kind],
        }
    )
    folder = tmp_path_factory.mktemp("shop") / "p"
    project = Project.create(folder, table, clusters=3, label="secret")
    project.refine()
    return project


def test_a_cluster_is_described_by_its_own_columns_and_never_by_the_true_label(shop):
    labels = shop.labels()
    profile = shop.describe(labels[2])
    traits = {trait.column: trait for trait in profile.traits}
    assert set(traits) <= {"weight", "price", "aisle", "noise"}
    assert shop.suggested_names()[labels[2]] == "Garden aisle, high weight"
    assert traits["aisle"].detail == "100% of its rows, against 0% elsewhere"
    assert (
        sum(traits["weight"].inside[-2:]) == pytest.approx(1) and traits["weight"].outside[-1] == 0
    )
    assert set(labels[profile.typical + profile.borderline]) == {labels[2]}
    assert 89 not in profile.typical[:10] and not set(profile.typical) & set(profile.borderline)
    assert sorted(profile.nearest) == sorted(labels[:2])
    assert shop.clusters().set_index("cluster").loc[labels[2], "nearest"] == profile.nearest[0]
    with pytest.raises(LinkwiseError, match="no cluster 9"):
        shop.describe(9)


def test_texts_are_described_by_their_key_terms_and_found_by_meaning(tmp_path, sentences):
    project = Project.create(
        tmp_path / "p", sentences, clusters=2, label="topic", text_encoder="tfidf"
    )
    project.refine()
    cooking, banking = (project.describe(project.labels()[row]) for row in (0, 1))
    assert "hot pan" in project.suggested_names()[cooking.cluster].lower()
    assert "bank" in banking.terms
    assert not {"the", "was my", "with"} & {*cooking.terms, *banking.terms}
    assert project.search("ONIONS fry").tolist() == [0]
    assert set(project.similar("some roast onions?", 1)) == {8}
    assert set(project.similar("a delayed payment", 6) % 2) == {1}
    assert not len(project.similar("unheard of")) and not len(project.similar(" "))


def test_search_by_meaning_needs_a_text_and_skips_rows_without_one(tmp_path, shop, sentences):
    with pytest.raises(LinkwiseError, match="learns from no text"):
        shop.similar("rings")
    table = sentences.assign(size=np.arange(24.0) % 5 + 0.5)
    table.loc[2, "text"] = None
    project = Project.create(tmp_path / "p", table, label="topic", text_encoder="tfidf")
    assert sorted(project.similar("hot carrots", 99)) == [0, 1, *range(3, 24)]


def test_the_batch_is_a_column_that_clashes_with_none_and_is_not_searched(tmp_path, blobs):
    table = blobs.assign(batch=["x", "y"] * 60)
    project = Project.create(tmp_path / "p", table[:100], label="kind")
    with pytest.raises(LinkwiseError, match="no column"):
        project.filter("Appended batch", "First rows")
    project.append(table[100:])
    assert project.filter("Appended batch", "Batch 1").tolist() == [*range(100, 120)]
    assert len(project.filter("batch", "x")) == 60 and not len(project.search("First rows"))


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        (" a-007 ", [7]),
        ("12", [12]),
        ("2", [2, 12, 20]),
        ("garden a-00", [2, 5, 8]),
        ('"a-001" OR "a-005" OR a-003 -gifts', [1, 5]),
        ("soil", []),
        ("-soil", [0, 1, 2]),
        ("", []),
        ("(.*", []),
        ("²", []),
    ],
)
def test_search_finds_words_ids_and_row_numbers_but_no_true_label(shop, text, rows):
    assert shop.search(text).tolist()[:3] == rows


def test_filters_take_values_ranges_and_dates(shop):
    assert shop.filter("aisle", " garden").tolist() == shop.filter("weight", low=10).tolist()
    assert len(shop.filter("aisle", ["Food", "Gifts"])) == 60
    assert shop.filter("sold", low="2024-01-03", high="2024-01-04").tolist() == [2, 3]
    for given, cause in [
        ({"column": "secret"}, "no column"),
        ({"column": "aisle", "low": 1}, "no numbers"),
        ({"column": "sold", "low": "soon"}, "a date"),
        ({"column": "price", "high": "dear"}, "a number"),
    ]:
        with pytest.raises(LinkwiseError, match=cause):
            shop.filter(**given)


def test_neighbours_are_alike(shop):
    assert set(shop.neighbours(4, 20) % 3) == {1} and 4 not in shop.neighbours(4, 500)


def test_rows_leave_the_lists_once_they_are_dealt_with(tmp_path, blobs):
    table = blobs.drop(columns="kind")
    table.loc[7] = table.loc[[0, 1, 2]].mean()
    project = Project.create(tmp_path / "p", table, clusters=3)
    project.refine()
    assert project.outliers(1).tolist() == [7]
    confidence = project.model().predict_table(table)["confidence"]
    assert project.least_certain(3).tolist() == confidence.nsmallest(3).index.tolist()
    project.move([7], project.labels()[7])
    assert 7 not in [*project.outliers(200), *project.least_certain(200)]
