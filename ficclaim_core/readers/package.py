from ficclaim_core.readers.archive import *  # noqa: F403
from ficclaim_core.readers.archive import Archive as Package  # noqa: F401
