"""Good input of each kind, and what the product does with a damaged copy of it."""

import gzip
import io
import json
import random
import shutil
import zipfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import safetensors.numpy
from PIL import Image
from scipy import sparse

from linkwise import Project, load_model
from linkwise.core.hosting.visitor import Visitor
from linkwise.core.hosting.workspace import Workspace
from linkwise.pages.server import actions, payloads
from linkwise.pages.server.navigation import SCREENS
from linkwise.pages.widgets.component import json_object

from .mutation import in_bytes, in_json, in_value, in_zip

Target = Callable[[Path, random.Random], object]  # it gets an empty folder

_ROWS = 30
_ACTIONS = [
    {"type": "answer", "a": 0, "b": 1, "kind": "must"},
    {"type": "change", "id": 1, "kind": "cannot"},
    {"type": "retract", "id": 1},
    {"type": "retract-all", "whose": "simulated"},
    {"type": "fix", "kind": "move", "rows": [0, 3], "cluster": 1},
    {"type": "fix", "kind": "merge", "cluster": 0, "other": 1},
    {"type": "fix", "kind": "split", "cluster": 0, "rows": [0]},
    {"type": "rename", "cluster": 0, "name": "First"},
    {"type": "audit", "a": 0, "b": 1, "same": True},
    {"type": "pin", "version": 1, "pinned": True},
    {"type": "return", "version": 1},
    {"type": "overlap", "share": 0.2},
]
_HANDLERS = {name: handle for screen in SCREENS.values() for _, name, handle in screen.routes}
_QUERIES = [
    (_HANDLERS["find"], {"by": "search", "text": "red 3"}),
    (_HANDLERS["find"], {"by": "filter", "column": "size", "low": "1.5", "high": "9"}),
    (_HANDLERS["find"], {"by": "filter", "column": "day", "low": "2024-01-03"}),
    (_HANDLERS["find"], {"by": "filter", "column": "colour", "value": "red"}),
    (_HANDLERS["find"], {"by": "neighbours", "row": "3"}),
    (_HANDLERS["column"], {"name": "size"}),
    (_HANDLERS["cluster"], {"id": "0"}),
    (_HANDLERS["moved"], {"first": "1", "second": "1"}),
]


def targets(scratch: Path) -> dict[str, Target]:
    table = _table()
    project = Project.create(scratch / "good", table, clusters=3, text_encoder="tfidf")
    project.answer(0, 3, "must", by="simulated")
    project.refine()
    project.save_model(scratch / "good.linkwise")
    project.save_archive(scratch / "good.zip")
    pairs = b"a_id,b_id,kind,by\n" + b"r001,r004,must,x\nr002,r003,Cannot-link,\n" * 3
    for name, (good, _) in (files := _files(table)).items():  # or every refusal would be idle
        (folder := scratch / name).mkdir()
        _create(name, good, lambda content, _: content, folder, random.Random())
    return {
        **{name: partial(_create, name, *how) for name, how in files.items()},
        "pairs": partial(_import, project, pairs),
        "model": partial(_predict, scratch / "good.linkwise", table),
        "archive": partial(_unpack, (scratch / "good.zip").read_bytes()),
        "actions": partial(_act, scratch / "good"),
        "queries": partial(_ask, Workspace(scratch / "good")),
        "paths": _resolve,
    }


def _table() -> pd.DataFrame:
    kind = np.arange(_ROWS) % 3
    colours = np.array(["red", "green", "blue"])[kind]
    return pd.DataFrame(
        {
            "id": [f"r{row:03}" for row in range(_ROWS)],
            "size": 1000 * kind + np.arange(_ROWS) / 8,
            "share": [f"{10 * each + row % 4}%" for row, each in enumerate(kind)],
            "day": pd.date_range("2024-01-01", periods=_ROWS, freq="5D").strftime("%Y-%m-%d"),
            "colour": colours,
            "note": [
                f'a "{c}" thing, seen on walk {row} by the river' for row, c in enumerate(colours)
            ],
            "vector": [f"[{each}, 0.5, {row}]" for row, each in enumerate(kind)],
        }
    )


def _files(table: pd.DataFrame) -> dict[str, tuple[bytes, Callable[[bytes, random.Random], bytes]]]:
    def written(write: Callable[[io.BytesIO], object]) -> bytes:
        write(file := io.BytesIO())
        return file.getvalue()

    def collection(file: io.BytesIO) -> None:
        with zipfile.ZipFile(file, "w") as archive:
            for row in range(5):
                image = Image.new("RGB", (8, 8), (40 * row, 0, 0))
                archive.writestr(f"{row % 2}/{row}.png", written(partial(image.save, format="png")))

    numbers, plain = np.random.default_rng(0).random((_ROWS, 4)), written(table.to_csv)
    european = table.assign(day=pd.to_datetime(table["day"]).dt.strftime("%d.%m.%Y"))
    return {
        "plain.csv": (plain, in_bytes),
        "european.csv": (b"A title\n\n" + european.to_csv(sep=";", decimal=",").encode(), in_bytes),
        "bare.txt": (written(partial(np.savetxt, X=numbers, fmt="%.3f")), in_bytes),
        "packed.csv.gz": (gzip.compress(plain, mtime=0), in_bytes),
        "lines.jsonl": (table.to_json(orient="records", lines=True).encode(), in_bytes),
        "records.json": (table.to_json(orient="records", indent=1).encode(), in_bytes),
        "units.csv": (
            b"x,y\n[cm],[kg]\n" + written(partial(np.savetxt, X=numbers[:, :2], delimiter=",")),
            in_bytes,
        ),
        "book.xlsx": (written(table.to_excel), in_zip),
        "columns.parquet": (written(table.to_parquet), in_bytes),
        "array.npy": (written(partial(np.save, arr=numbers)), in_bytes),
        "arrays.npz": (written(partial(np.savez, x=numbers, y=np.arange(_ROWS) % 3)), in_zip),
        "sparse.npz": (written(partial(sparse.save_npz, matrix=sparse.csr_array(numbers))), in_zip),
        "images.zip": (written(collection), in_zip),
    }


def _create(
    name: str,
    good: bytes,
    damage: Callable[[bytes, random.Random], bytes],
    folder: Path,
    rng: random.Random,
) -> None:
    (folder / name).write_bytes(damage(good, rng))
    Project.create(folder / "project", folder / name, text_encoder="tfidf", image_encoder="pixels")


def _import(project: Project, good: bytes, folder: Path, rng: random.Random) -> None:
    (folder / "pairs.csv").write_bytes(in_bytes(good, rng))
    project.import_answers(folder / "pairs.csv")


def _predict(good: Path, table: pd.DataFrame, folder: Path, rng: random.Random) -> None:
    """Written without a checksum, as someone who meant harm would."""
    arrays = safetensors.numpy.load_file(good)
    name = rng.choice(["recipe.json", "recipe.json", "linkwise", rng.choice(sorted(arrays))])
    if arrays[name].dtype == np.uint8:
        arrays[name] = np.frombuffer(in_json(arrays[name].tobytes(), rng), np.uint8)
    else:
        arrays[name] = arrays[name].ravel()[: rng.randrange(3)]
    safetensors.numpy.save_file(arrays, folder / "model.linkwise")
    load_model(folder / "model.linkwise").predict_table(table)


def _unpack(good: bytes, folder: Path, rng: random.Random) -> None:
    (folder / "archive.zip").write_bytes(in_zip(good, rng))
    project = Project.open_archive(folder / "archive.zip", folder / "project")
    project.answers(), project.history(), project.labels()


def _act(good: Path, folder: Path, rng: random.Random) -> None:
    workspace = Workspace(shutil.copytree(good, folder / "project"))
    given = [in_value({**each, "key": f"k{n}"}, rng) for n, each in enumerate(_ACTIONS)]
    for action in given:
        (folder / "body.json").write_text(json.dumps({"actions": [action]}))
        if isinstance(action, dict) and action.get("key") and str(action["key"])[0] == "k":
            actions.carry_out(workspace, None, actions.checked([action]), 1)
    payloads.saved_answers(workspace, None, in_value([1, 3], rng))
    actions.checked(
        json_object(in_bytes(json.dumps({"actions": given}).encode(), rng)).get("actions")
    )


def _ask(workspace: Workspace, folder: Path, rng: random.Random) -> None:
    route, query = rng.choice(_QUERIES)
    name = rng.choice([*query])
    query = query | {name: in_bytes(query[name].encode(), rng).decode(errors="replace")}
    (folder / "query.json").write_text(json.dumps(query))
    route(workspace, query)


def _resolve(folder: Path, rng: random.Random) -> None:
    typed = in_bytes(rng.choice([b"a/b.csv", b"../../x", bytes(folder / "x")]), rng)
    path = Visitor(data_folder=folder).path(typed.decode(errors="replace"))
    assert path.is_relative_to(folder) and ".." not in path.parts
