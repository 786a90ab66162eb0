from linkwise import LinkwiseError
from linkwise.core.hosting.tasks import Task
from linkwise.core.store.notices import Notices


def test_a_failure_is_told_even_where_no_notice_can_be_written(tmp_path):
    def work(_progress):
        raise LinkwiseError("The disk\nis full.")

    (tmp_path / "file").touch()
    notices = Notices(tmp_path / "file" / "project")
    Task.start(work, notices.add).ended.wait()
    assert notices.unread() == ["The disk is full."]
    notices.remove("The disk\nis full.")
    assert not notices.unread()
