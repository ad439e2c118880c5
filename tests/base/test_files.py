import pytest

from linsep import LinsepError
from linsep.base.files import atomic_output, check_outputs, write_atomically


def test_an_interrupted_write_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "model.json"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt), atomic_output(path) as stream:
        stream.write(b"half")
        raise KeyboardInterrupt
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {"model.json": "old"}


def test_a_rewrite_keeps_the_link_and_the_permissions(tmp_path):
    private, link = tmp_path / "private", tmp_path / "link"
    private.touch(0o600)
    link.symlink_to(private)
    write_atomically(link, "new")
    assert (link.is_symlink(), private.read_text(), private.stat().st_mode & 0o777) == (True, "new", 0o600)


def test_an_output_may_not_be_an_input_by_any_name(tmp_path):
    data = tmp_path / "data.csv"
    data.touch()
    (tmp_path / "link.csv").symlink_to(data)
    with pytest.raises(LinsepError, match="is an input"):
        check_outputs([tmp_path / "link.csv"], [data])


def test_a_path_that_cannot_be_written_is_named(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(LinsepError, match=r"Cannot write .*inside"):
        write_atomically(tmp_path / "file" / "inside", "text")
