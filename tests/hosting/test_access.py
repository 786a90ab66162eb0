"""Where the server may listen, which paths its users may read, and who has signed out."""

import os

import pytest

from linkwise import LinkwiseError
from linkwise.core import cli
from linkwise.core.hosting.sign_outs import SignOuts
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


def test_a_sign_out_is_kept_until_its_cookie_has_expired(tmp_path):
    for days, sign_in_id in [(33, "old"), (31, "recent")]:
        SignOuts(tmp_path).add(sign_in_id)
        newest = max((tmp_path / ".signed-out").iterdir(), key=os.path.getmtime)
        os.utime(newest, (0, newest.stat().st_mtime - days * 24 * 3600))
    SignOuts(tmp_path).remove_expired()
    after_restart = SignOuts(tmp_path)
    assert "recent" in after_restart and "old" not in after_restart


def test_a_sign_out_holds_though_it_cannot_be_written(tmp_path, caplog):
    sign_outs = SignOuts(tmp_path)
    (tmp_path / ".signed-out").touch()
    sign_outs.add("one")
    assert "one" in sign_outs
    assert "until the server restarts" in caplog.text
