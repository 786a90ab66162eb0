from uuid import uuid4

from playwright.sync_api import expect

from linkwise import Project


def test_the_preview_states_the_time_and_create_can_be_stopped(screen, server, save):
    lines = (f"Why was my card payment number {n} declined by the bank\n" for n in range(100_000))
    screen.upload(save("text\n" + "".join(lines), "many texts.csv"))
    expect(screen.page.get_by_text("Encoding takes")).to_be_visible()
    screen.button("Create project").click()
    screen.button("Stop").click()
    expect(screen.problem).to_contain_text("Stopped. Nothing was changed.")
    assert not (server.home / "many texts").exists()
    screen.button("Go back").click()
    expect(screen.problem).to_have_count(0)


def test_the_data_screen_compares_encoders_once_there_are_answers(screen, server, sentences):
    folder = server.home / f"texts-{uuid4().hex[:6]}"
    project = Project.create(folder, sentences[["text"]], text_encoder="tfidf")
    for topic, rows in sentences.groupby("topic").indices.items():
        project.assign(rows, topic)
    screen.page.goto(f"{screen.url}/data?project={folder.name}")
    screen.page.get_by_role("tab", name="Compare encoders").click()
    others = screen.page.get_by_role("combobox", name="Compare the present text encoder")
    others.press("Backspace")  # the multilingual one, which is a large download
    screen.page.keyboard.press("Escape")
    screen.settle()
    screen.button("Compare them").click()
    expect(screen.page.get_by_text("No encoder is clearly better")).to_be_visible()
