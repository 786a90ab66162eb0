"""Where the server may listen, and which paths its users may read."""

import pytest

from linkwise import LinkwiseError
from linkwise.core import cli
from linkwise.core.hosting.visitor import Visitor


@pytest.mark.parametrize(
    ("flags", "token", "message"),
    [
        (["--listen", "0.0.0.0"], None, "needs a login"),
        (["--listen", "::"], None, "needs a login"),
        (["--listen", ""], None, "needs a login"),
        ([], "short", "at least 16"),
        ([], "", "at least 16"),
        (["--public-demo"], "x" * 16, "Choose one"),
        (["--data-folder", "nowhere"], "x" * 16, "no data folder"),
    ],
)
def test_an_unsafe_server_never_starts(tmp_path, monkeypatch, capsys, flags, token, message):
    if token is not None:
        monkeypatch.setenv("LINKWISE_TOKEN", token)
    assert cli.main(lambda *_: pytest.fail("it served"), [f"--home={tmp_path}", *flags]) == 2
    assert message in capsys.readouterr().err


def test_a_remote_user_reads_only_under_the_data_folder(tmp_path):
    for name in ("data/encoder", "data-private"):
        (tmp_path / name).mkdir(parents=True)
    (tmp_path / "data" / "link").symlink_to(tmp_path / "data-private")
    (tmp_path / "data" / "loop").symlink_to("loop")
    visitor = Visitor("simulated", data_folder=tmp_path / "data")
    assert (
        visitor.path("a.csv") == visitor.path(f"{tmp_path}/data/a.csv") == tmp_path / "data/a.csv"
    )
    assert visitor.encoder("encoder") == str(tmp_path / "data" / "encoder")
    for typed in (
        "..",
        "../data-private",
        f"{tmp_path}/data-private",
        "link/a.csv",
        "loop/../link",
    ):
        for reach in (visitor.path, visitor.encoder):
            with pytest.raises(LinkwiseError, match="Only paths under"):
                reach(typed)
    with pytest.raises(LinkwiseError, match="one of those offered"):
        visitor.encoder("someone/some-model")
    with pytest.raises(LinkwiseError, match="no data folder"):
        Visitor("simulated").path("a.csv")
