from ficclaim_core.readers.txt import read_txt as read_md  # noqa: F401
