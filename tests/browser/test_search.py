import pandas as pd
from playwright.sync_api import expect

from linkwise import Project

FILLER = "The crew went on with the usual work of the shift. " * 12


def test_a_search_takes_syntax_and_marks_what_matched_as_text(screen, server):
    endings = ["He cut his left Ear <img src=x> on a bolt.", "It was a year ago.", "A knee burned."]
    table = pd.DataFrame(
        {
            "report": [f"Report {row}. {FILLER}{endings[row % 3]}" for row in range(60)],
            "site": ["Café pit", "North shaft"] * 30,
        }
    )
    Project.create(server.home / "reports", table, text_encoder="tfidf", verbatim=True)
    page = screen.page
    page.goto(f"{screen.url}/?project=reports")
    page.locator(".lw-toolbar").get_by_role("button", name="Find").click()
    box, finder = page.get_by_role("searchbox", name="Search"), page.locator(".lw-finder")
    count, first = finder.get_by_role("status"), finder.locator(".lw-found").first
    expect(finder.get_by_text("cut OR burn")).to_be_visible()

    box.fill("ear")
    expect(count).to_have_text("40 rows")
    screen.button("Show more").click()
    expect(finder.locator("mark")).to_have_count(40)

    box.fill("“left ear” cafe")
    expect(count).to_have_text("10 rows")
    expect(first.locator("mark")).to_have_text(["left Ear", "Café"])
    expect(first.locator("mark").first).to_be_in_viewport()
    expect(first).to_contain_text("<img src=x>")
    expect(finder.locator("img, .lw-closest")).to_have_count(0)

    box.fill('"ear" OR burn* -north')
    expect(count).to_have_text("20 rows")
    box.fill("a" * 2001)
    expect(count).to_contain_text("at most 2,000 characters")
