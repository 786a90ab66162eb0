"""The reproduction's readers, features, tables and command, on small made-up files."""

import json
from functools import partial

import numpy as np
import pytest

from benchmarks.reproduction import trial
from benchmarks.reproduction.__main__ import main
from benchmarks.reproduction.binary_images import read_cifar10, read_stl10
from benchmarks.reproduction.image_features import hog_and_colours
from benchmarks.reproduction.tables import tables
from linkwise import LinkwiseError

CIFAR_FILES = [*(f"data_batch_{number}.bin" for number in range(1, 6)), "test_batch.bin"]


@pytest.fixture
def cifar(tmp_path):
    """Two images a file, black but for the green of row 2, column 5."""
    folder = tmp_path / "cifar-10-batches-bin"
    folder.mkdir()
    pixels = bytearray(3072)
    pixels[1024 + 2 * 32 + 5] = 200
    for label, name in enumerate(CIFAR_FILES):
        (folder / name).write_bytes(bytes([label]) + pixels + bytes([9]) + pixels)
    return folder


def test_cifar10_is_read_plane_by_plane_and_row_by_row(cifar):
    images, classes = read_cifar10(cifar)
    assert images.shape == (12, 32, 32, 3)
    assert np.argwhere(images[11]).tolist() == [[2, 5, 1]]
    assert classes.tolist() == [0, 9, 1, 9, 2, 9, 3, 9, 4, 9, 5, 9]


def test_stl10_is_read_column_by_column_with_classes_from_one(tmp_path):
    pixels = bytearray(3 * 96 * 96)
    pixels[96 * 96 + 5 * 96 + 2] = 200
    for part, labels in [("train", [1, 10]), ("test", [3])]:
        (tmp_path / f"{part}_X.bin").write_bytes(pixels * len(labels))
        (tmp_path / f"{part}_y.bin").write_bytes(bytes(labels))
    images, classes = read_stl10(tmp_path)
    assert np.argwhere(images[2]).tolist() == [[2, 5, 1]]
    assert classes.tolist() == [0, 9, 2]
    (tmp_path / "test_y.bin").write_bytes(bytes([3, 4]))
    with pytest.raises(LinkwiseError, match=r"1 images, but test_y\.bin has 2"):
        read_stl10(tmp_path)


def test_a_cut_or_missing_file_is_named(cifar):
    (cifar / "test_batch.bin").write_bytes(bytes(3000))
    with pytest.raises(LinkwiseError, match=r"test_batch\.bin.* not whole records"):
        read_cifar10(cifar)
    (cifar / "data_batch_2.bin").unlink()
    with pytest.raises(LinkwiseError, match=r"data_batch_2\.bin.* is missing"):
        read_cifar10(cifar)


@pytest.mark.parametrize("side", [32, 96])
def test_hog_tells_direction_and_the_colour_map_tells_colour(side):
    images = np.zeros((3, side, side, 3), np.uint8)
    images[0, :, side // 2 :, 0] = images[1, :, side // 2 :, 2] = images[2, side // 2 :, :, 0] = 255
    edges, colours = np.split(hog_and_colours(images), [7 * 7 * 4 * 9], axis=1)
    assert edges.reshape(3, -1, 9).sum(1).argmax(1).tolist() == [0, 0, 4]
    lit = colours.reshape(3, 8, 8, 3) > 0
    assert np.array_equal(lit, images[:, :: side // 8, :: side // 8] > 0)
    assert edges.var(0).sum() == pytest.approx(colours.var(0).sum())


def test_the_table_has_spread_gaps_and_t_tests_and_marks_what_was_not_run():
    run = {"set": "usps", "schedule": "default"}
    records = [
        {**run, "method": method, "seed": seed, "acc": acc, "nmi": 0.5, "ari": 0.4}
        for method, values in {"DEC": [0.70, 0.72, 0.74], "SDEC": [0.71, 0.74, 0.77]}.items()
        for seed, acc in enumerate(values)
    ]
    report = tables([*records, {**run, "method": "SDEC", "seed": 3, "diverged": True}])
    # With two degrees of freedom p = 1 - t / √(2 + t²). Here t is 2.39 / √3, and 2√3.
    assert (
        "| SDEC | 76.39 | 74.0 ± 3.0 | -2.4, **missed** | 0.302 | 0.074 | 50.0 ± 0.0 (77.68) "
        "| 40.0 ± 0.0 (69.86) | 3, and 1 diverged |"
    ) in report
    assert "| IDEC | 75.86 | not run |" in report
    assert "### cifar10: not run" in report


def test_the_command_runs_each_method_once_and_takes_up_where_it_stopped(
    tmp_path, monkeypatch, capsys
):
    monkeypatch.setattr(trial, "Autoencoder", partial(trial.Autoencoder, widths=(16, 4)))
    truth = np.arange(60) % 3
    images = 50 * np.eye(3)[truth, None] + np.random.default_rng(0).normal(size=(60, 3, 3))
    np.savez(tmp_path / "usps.npz", x=images, y=truth)
    methods = [method for method in trial.METHODS if method != "guided"]
    command = [str(tmp_path), "--out", str(tmp_path), "--seeds", "1", "--max-steps", "1"]
    main([*command, "--methods", *methods[:5]])
    assert "mnist is not run" in capsys.readouterr().out
    main([*command, "--methods", *methods])
    assert capsys.readouterr().out.count("usps, seed 0") == len(methods) - 5
    results = [json.loads(file.read_text()) for file in tmp_path.glob("usps/*/seed-0/*.json")]
    assert {result["method"]: result["acc"] for result in results} == dict.fromkeys(methods, 1)
    assert "| DEC | 75.81 | 100.0 | +24.2 |" in (tmp_path / "tables.md").read_text()
