import numpy as np
import pandas as pd
from playwright.sync_api import expect


def test_the_app_offers_the_options_that_its_notes_name_and_a_csv_for_excel(
    screen, server, workspace, save, tmp_path
):
    counts = pd.DataFrame(np.random.default_rng(0).poisson(2, (60, 6)))
    counts = counts.add_prefix("GENE", axis=0).add_prefix("cell ")
    counts.iloc[:2, 0] = -99
    screen.upload(save(counts.to_csv(), "genes.csv"))
    expect(screen.note).to_contain_text(['"transpose" option', '"gaps" option'])
    screen.page.get_by_text("Options for reading it").click()
    screen.type_in("Gaps", "-99, 999")
    expect(screen.note).to_have_count(1)
    screen.page.get_by_text("Transpose:").click()
    expect(screen.page.get_by_text("6 rows, 2 columns")).to_be_visible()
    expect(screen.note).to_have_count(0)

    workspace.project.answer(0, 3, "must", by="Zoë")
    screen.page.goto(f"{server.url}/export?project={workspace.name}")
    screen.page.get_by_role("radiogroup").get_by_text("Answers").click()
    screen.choose("Format", "CSV for Excel")
    text = screen.download("Prepare the file", tmp_path).read_text("utf-8")
    assert text.startswith("\ufeffa_row,") and "Zoë" in text
