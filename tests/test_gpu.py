"""These skip where there is no GPU."""

import pytest

from linkwise import Project
from linkwise.core.model.devices import resolve_device

DEVICE = resolve_device("auto").type


@pytest.mark.skipif(DEVICE == "cpu", reason="there is no GPU")
@pytest.mark.parametrize("method", ["guided", "sdec", "scdec", "idec"])
def test_a_model_trains_on_the_gpu_and_predicts_on_the_cpu(tmp_path, blobs, method):
    project = Project.create(
        tmp_path / "blobs", blobs, clusters=3, label="kind", method=method, device=DEVICE
    )
    for a, b, kind in [(0, 3, "must"), (0, 1, "cannot"), (1, 4, "should"), (1, 2, "should-not")]:
        project.answer(a, b, kind)
    assert project.refine().scores["acc"] == 1
    assert project.predict(blobs).tolist() == project.labels().tolist()
