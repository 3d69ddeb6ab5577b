import pickle
import sqlite3
from concurrent.futures import ThreadPoolExecutor

from ficclaim_core.storage.cache import DiskCache, cache_folder, cache_key


def test_values_outlive_the_object_and_travel_to_workers():
    DiskCache("t").put_json("key", {"a": [1]})
    assert pickle.loads(pickle.dumps(DiskCache("t"))).get_json("key") == {"a": [1]}
    assert DiskCache("other").get_json("key") is None


def test_a_key_tells_its_parts_apart():
    assert len({cache_key("ab", "c"), cache_key("a", "bc"), cache_key(["ab", "c"]), cache_key("\ud800")}) == 4


def test_two_runs_share_a_cache():
    def fill(run):
        cache = DiskCache("t")
        for number in range(20):
            cache.put_many({f"{run}/{number}": b"x"})

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(fill, "ab"))
    assert len(DiskCache("t").get_many(f"{run}/{number}" for run in "ab" for number in range(600))) == 40


def test_a_damaged_entry_is_a_miss_and_the_rest_survive():
    DiskCache("t").put_many({"good": b"1", "bad": b"2"})
    with sqlite3.connect(cache_folder() / "t.sqlite") as connection:
        connection.execute("UPDATE entries SET value = x'33' WHERE key = 'bad'")
    assert DiskCache("t").get_many(["good", "bad"]) == {"good": b"1"}


def test_a_damaged_file_is_set_aside(caplog):
    (cache_folder() / "t.sqlite").write_bytes(b"not a database" * 100)
    cache = DiskCache("t")
    assert cache.get_json("key") is None
    cache.put_json("key", 1)
    assert cache.get_json("key") == 1
    assert "damaged" in caplog.text


def test_an_unwritable_cache_warns_once_and_goes_on(tmp_path, monkeypatch, caplog):
    (tmp_path / "file").write_text("")
    monkeypatch.setenv("FICCLAIM_CACHE", str(tmp_path / "file" / "cache"))
    cache = DiskCache("t")
    cache.put_json("key", 1)
    assert cache.get_json("key") is None
    assert caplog.text.count("FICCLAIM_CACHE") == 1
