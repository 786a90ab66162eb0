"""Two simulated people, with two tabs each, do every kind of action from pages that lag behind."""

import random
from dataclasses import replace

import pandas as pd
import pytest

from linkwise import LinkwiseError
from linkwise.core.hosting.workspace import Workspace
from linkwise.core.jobs.refining import refine_holding_lock
from linkwise.core.project import versions
from linkwise.core.store.locks import holding
from linkwise.core.store.store import Store
from linkwise.pages.server.actions import carry_out

TABS = ("Ana", "ana ", "Ben", "BEN")  # by the name that each was signed in with
ROWS = range(9)  # few, so that people say the same, and differ


class App:
    def __init__(self, folder, seed, blobs):
        self.folder, self.rng, self.blobs = folder, random.Random(seed), blobs
        self.restart()
        self.project.configure(overrides={"steps": 20})
        self.refine()
        self.pages = dict.fromkeys(TABS, self.page())

    def restart(self):
        self.workspace, self.store = Workspace(self.folder), Store(self.folder)
        self.project = self.workspace.project

    def refine(self):
        """As the worker does."""
        if self.workspace.pending():
            with holding(self.store.refinement_lock):
                refine_holding_lock(self.store, None)
        assert self.workspace.pending() == 0

    def page(self):
        standing = self.workspace.log.standing()
        return {
            "answers": [each.id for each in standing.records],
            "assigned": [each for each in standing.assignments if each.is_decided],
            "given": [
                each.id for each in [*standing.records, *standing.assignments, *standing.fixes]
            ],
            "disputes": self.project.disagreements(),
            "clusters": self.project.clusters()["cluster"].tolist(),
            "versions": self.project.history().query("restorable")["version"].tolist()[-8:],
        }

    def state(self):
        self.refine()
        project, history = self.project, self.project.history()
        audits = [self.store.audits.pairs(number) for number in history["version"]]
        return {
            "answers": project.answers()[["id", "a", "b", "kind", "by", "insist"]].values.tolist(),
            "assigned": project.assignments()[["id", "row", "group", "by"]].values.tolist(),
            "fixes": project.fixes()["id"].tolist(),
            "groups": self.workspace.choices.listing().groups,
            "names": project.names(),
            "parents": project.parents(),
            "settings": (project.settings, project.overlap, self.workspace.jobs.auto_refine),
            "roles": project.roles(),
            "labels": project.labels().tolist(),
            "checked": self.workspace.checked(),
            "pinned": history.query("pinned")["version"].tolist(),
            "verdicts": [pair for pairs in audits for pair in pairs if pair.verdict],
        }

    def send(self, tab, action):
        """Twice, as after a lost reply. Returns whether it was taken."""
        sent = [action | {"key": str(self.rng.random())}]
        first, again = (carry_out(self.workspace, tab, sent, 1)["refusals"] for _ in range(2))
        assert first == again
        return not first

    def do(self, tab, kind):
        if hasattr(self, f"on_form_{kind}"):
            try:
                editor = self.workspace.editor(tab, str(self.rng.random()))
                editor.once(lambda: getattr(self, f"on_form_{kind}")(editor))
            except LinkwiseError:
                return False
            return True
        return self.send(tab, self.action(kind, self.pages[tab]))

    def action(self, kind, page):
        rng = self.rng
        (a, b), rows = rng.sample(ROWS[:4], 2), rng.sample(range(120), 6)
        cluster, other = rng.choice(page["clusters"]), rng.choice(page["clusters"])
        answer, given = (rng.choice(page[name] or [1]) for name in ("answers", "given"))
        verdict = rng.choice(["must", "cannot", "should", "unsure"])
        group = rng.choice([cluster, "Ants", "Bees"])
        match kind:
            case "answer":
                return {"type": kind, "a": a, "b": b, "kind": verdict, "insist": rng.random() < 0.5}
            case "assign":
                return {"type": kind, "rows": [rng.choice(ROWS)], "group": group}
            case "reassign" if page["assigned"]:
                old = rng.choice(page["assigned"])
                rows = old.rows.tolist()
                return {"type": "assign", "rows": rows, "group": group, "replacing": old.id}
            case "change" | "mend":
                return {"type": kind, "id": answer, "kind": verdict}
            case "retract" | "confirm":
                return {"type": kind, "id": given}
            case "settle" if page["disputes"]:
                return {"type": kind, "id": rng.choice(rng.choice(page["disputes"]))}
            case "retract-all":
                return {"type": kind, "whose": rng.choice(TABS)}
            case "move" | "new" | "aside" | "merge" | "lock" | "unlock" | "whole" | "apart":
                details = {"rows": rows, "cluster": cluster, "other": other, "exact": True}
                return {"type": "fix", "kind": kind} | details
            case "split":
                rows = self.project.preview_split(self.project.labels()[-1]).tolist()
                cluster = int(self.project.labels()[-1])
                return {"type": "fix", "kind": kind, "cluster": cluster, "rows": rows}
            case "rename":
                return {"type": kind, "names": {str(cluster): f"Name {a}", str(other): ""}}
            case "place":
                return {"type": kind, "links": [[cluster, f"Top > Parent {a}"], [other, None]]}
            case "rename-parent":
                return {"type": kind, "parent": "Top", "name": rng.choice(["", "Root"])}
            case "take-out-batch":
                return {"type": kind, "rows": 126}
            case "list-groups":
                return {"type": kind, "text": f"Ants\nListed {a}: As row {b}"}
            case "edit-group":
                return {"type": kind, "cluster": cluster, "keywords": f"word{a}"}
            case "return" | "pin":
                return {"type": kind, "version": rng.choice(page["versions"]), "pinned": True}
            case "overlap":
                return {"type": kind, "share": a / 4}
            case "audit":
                (pair,) = self.project.audit_questions()
                return {"type": kind, "a": pair.a, "b": pair.b, "same": a < 2}
        return {"type": "unsure", "rows": [a]}

    def on_form_settings(self, editor):
        changes = {
            "clusters": self.rng.choice([None, 4, 6]),
            "auto_refine": self.rng.random() < 0.5,
        }
        editor.change_settings(method=self.rng.choice(["guided", "guided", "scdec"]), **changes)

    def on_form_import(self, editor):
        table = pd.DataFrame({"a": [10, 11], "b": [13, 15], "kind": ["must", "cannot"]})
        editor.import_answers(table)

    def on_form_append(self, editor):
        editor.append(self.blobs[:6])

    def on_form_roles(self, editor):
        editor.revise(roles={"d": "ignored"})

    def on_form_adopt(self, editor):
        """A run that took in no answer, and whose rows are a little less certain."""
        run = self.workspace.version().clustering
        run = replace(run, confidence=run.confidence * 0.9)
        features_id = self.store.data().features_id
        versions.adopt(self.store, run, self.project.settings, features_id, 0, editor.author)


COUNTS = {"answer": 9, "assign": 5, "settle": 3, "change": 3, "retract": 3, "return": 3}
COUNTS |= dict.fromkeys(["confirm", "reassign", "rename", "settings", "place", "whole"], 2)
COUNTS |= {"apart": 3, "edit-group": 1}
COUNTS |= dict.fromkeys(["mend", "retract-all", "unsure", "list-groups", "pin", "overlap"], 1)
COUNTS |= dict.fromkeys(["move", "new", "aside", "merge", "split", "lock", "unlock", "audit"], 1)
COUNTS |= dict.fromkeys(
    ["import", "append", "roles", "adopt", "rename-parent", "take-out-batch"], 1
)


@pytest.mark.slow
def test_undo_restores_what_was_before_any_action_and_redo_restores_the_action(
    refined_folder, blobs
):
    app = App(refined_folder, 0, blobs)
    kinds = [kind for kind, count in COUNTS.items() for _ in range(count)]
    before, changed_by = app.state(), []
    for kind in app.rng.sample(kinds, len(kinds)):
        place = app.rng.randrange(len(TABS))
        tab, other_tab = TABS[place], TABS[place ^ 1]
        if app.rng.random() < 0.7:
            app.pages[tab] = app.page()
        if not app.do(tab, kind):
            assert app.state() == before, f"a refused {kind}"
            continue
        after = app.state()
        if app.rng.random() < 0.1:
            app.restart()
        assert app.send(app.rng.choice([tab, other_tab]), {"type": "undo"})
        assert app.state() == before, f"undo of {kind}"
        assert app.send(app.rng.choice([tab, other_tab]), {"type": "redo"})
        assert app.state() == after, f"redo of {kind}"
        if after != before:
            changed_by.append(kind)
        before = after
    assert len(changed_by) > len(kinds) / 2
    assert {"whole", "apart"} <= {*changed_by}
