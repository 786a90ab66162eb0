"""The main job, and what interrupts it."""

from playwright.sync_api import expect
from sklearn.datasets import load_digits

from linkwise import Project
from linkwise.core.hosting.workspace import Workspace


def test_digits_are_linked_refined_undone_and_still_there_after_a_restart(screen, server):
    screen.page.goto(server.url)
    screen.button("Try the digits").click()
    screen.wait_for_umap()
    project = Project.open(server.home / "digits")
    first_labels, first_scores = project.labels(), project.scores()
    expect(screen.score("acc")).to_have_text(f"{first_scores['acc']:.1%}")
    expect(screen.job).to_contain_text("runs on")

    # Two ones that the first clusters part, and three more right answers.
    digit, clear = load_digits().target, screen.rows_by_room()
    rows_of = {each: [row for row in clear if digit[row] == each] for each in range(10)}
    ones = rows_of[1]
    apart = next(row for row in ones if first_labels[row] != first_labels[ones[0]])
    given = [
        (ones[0], apart, "must"),
        (rows_of[0][0], rows_of[4][0], "cannot"),
        (*rows_of[6][:2], "should"),
        (rows_of[3][0], rows_of[7][0], "should-not"),
    ]
    jobs = Workspace(server.home / "digits").jobs
    jobs.auto_refine = False  # a new map could move a point just as it is clicked
    for (a, b, _), words in zip(
        given,
        ["Same group", "Different groups", "Probably the same", "Probably different"],
        strict=True,
    ):
        screen.click_rows(a)
        screen.click_rows(b)
        screen.button(words).click()
    screen.wait_until_saved()
    jobs.auto_refine = True
    expect(screen.links("waiting")).to_have_text("0")
    expect(screen.job).to_contain_text("Up to date")
    assert [*project.answers()[["a", "b", "kind"]].itertuples(index=False, name=None)] == given
    assert project.labels()[apart] == project.labels()[ones[0]]
    assert project.scores() != first_scores
    for name, score in project.scores().items():
        expect(screen.score(name)).to_have_text(f"{score:.1%}")
    expect(screen.page.locator("[data-score=acc] small")).to_be_visible()
    expect(screen.score("moved")).to_be_visible()

    for key, kept in [("z", "0"), ("y", "1"), ("Control+z", "0")]:
        screen.page.keyboard.press(key)
        expect(screen.links("should-not")).to_have_text(kept)
    screen.wait_until_saved()
    expect(screen.job).to_contain_text("Up to date")
    last_accuracy = f"{project.scores()['acc']:.1%}"

    server.stop()
    expect(screen.banner).to_contain_text("The server does not answer")
    server.start()
    screen.open("digits")
    expect(screen.score("acc")).to_have_text(last_accuracy)
    for kind, count in {"must": "1", "cannot": "1", "should": "1", "should-not": "0"}.items():
        expect(screen.links(kind)).to_have_text(count)
    screen.button("Redo").click()
    expect(screen.score("answers")).to_have_text("4")


def test_a_cancelled_job_leaves_the_last_version_and_a_killed_one_is_taken_up(
    screen, server, workspace
):
    def start_a_long_job():
        screen.button("Refine now").click()
        expect(screen.job).to_have_attribute("data-state", "running")

    workspace.project.configure(overrides={"steps": 1_000_000})
    screen.page.goto(f"{server.url}/?project={workspace.name}")
    start_a_long_job()
    expect(screen.page.get_by_role("progressbar")).to_be_visible()
    screen.button("Next suggested pair").click()
    screen.button("Unsure").click()  # answering goes on meanwhile
    screen.button("Cancel").click()
    expect(screen.job).to_contain_text("Refinement cancelled")

    start_a_long_job()
    screen.wait_for_version(1)
    workspace.project.configure(overrides={})
    server.worker().kill()
    screen.wait_for_version(2)
    expect(screen.score("answers")).to_have_text("1")
    expect(screen.banner).to_be_hidden()
