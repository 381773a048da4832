import os
import time

from skillsift.encoding.pruning import prune


def test_the_least_recently_used_and_the_long_unused_go(tmp_path):
    for place, days in enumerate([0, 1, 2, 61]):
        folder = tmp_path / f"model-{place:016x}"
        folder.mkdir()
        os.utime(folder, (time.time() - days * 86_400,) * 2)
    (tmp_path / "model-mine").mkdir()

    prune(tmp_path, "model-", 4)
    assert sorted(path.name[-1] for path in tmp_path.iterdir()) == ["0", "1", "2", "e"]
    prune(tmp_path, "model-", 1)
    assert sorted(path.name[-1] for path in tmp_path.iterdir()) == ["0", "e"]
