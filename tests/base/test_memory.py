import pytest

from linsep.base.errors import LinsepError
from linsep.base.memory import default_budget, parse_size, size_text


@pytest.mark.parametrize(
    ("text", "size"), [("500MB", 5 * 10**8), (" 2g", 2 * 10**9), (".5 KiB", 512), ("1000", 1000)]
)
def test_sizes(text, size):
    assert parse_size(text) == size


@pytest.mark.parametrize("text", ["", "0", "-1GB", "GB", "1e9", "2 XB", "9" * 400])
def test_what_is_no_size(text):
    with pytest.raises(LinsepError, match="such as 500MB"):
        parse_size(text)


def test_size_text():
    assert list(map(size_text, [12, 999_600, 3.44e9])) == ["12 bytes", "1 MB", "3.44 GB"]


@pytest.mark.parametrize(
    ("group", "files"),
    [
        ("0::/a/b", {"a/b/memory.max": "max", "a/memory.max": "2000000"}),
        ("0::/", {"memory.max": "2000000"}),
        ("4:memory:/docker/x", {"memory/memory.limit_in_bytes": "2000000"}),
    ],
)
def test_the_default_is_half_of_a_containers_limit(group, files, tmp_path):
    assert default_budget(tmp_path) > 10**8
    for name, text in {
        "proc/self/cgroup": group,
        **{f"sys/fs/cgroup/{k}": v for k, v in files.items()},
    }.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    assert default_budget(tmp_path) == 10**6
