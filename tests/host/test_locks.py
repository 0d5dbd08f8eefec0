from provediff.host.locks import file_lock


def test_a_lock_has_one_holder_until_it_is_released(tmp_path):
    with file_lock(tmp_path / "lock") as first, file_lock(tmp_path / "lock", wait=False) as second:
        assert (first, second) == (True, False)
    with file_lock(tmp_path / "lock", wait=False) as third:
        assert third
