"""The file of dismissed ids that `--ignore` takes: one a line, with `#` before a remark."""

import logging
import re
from pathlib import Path

from ficclaim_core.storage.files import read_text
from ficclaim_core.storage.versions import require_known_format
from plotcheck.findings import ID_PATTERN

logger = logging.getLogger(__name__)

FORMAT_VERSION = 1
HEADER = f"# plotcheck dismissals, format {FORMAT_VERSION}"


def read_dismissals(path: Path) -> set[str]:
    text = read_text(path)
    if header := re.match(r"\s*# plotcheck dismissals, format (\d+)", text):
        require_known_format(int(header[1]), FORMAT_VERSION, str(path))
    ids, without_id = set(), []
    for number, line in enumerate(text.lower().splitlines(), start=1):
        entry = line.partition("#")[0]
        found = re.findall(rf"\b{ID_PATTERN}\b", entry)
        ids.update(found)
        if entry.strip() and not found:
            without_id.append(number)
    if without_id:
        others = f" (nor do {len(without_id) - 1} more)" if len(without_id) > 1 else ""
        place = f"{path}, line {without_id[0]}"
        logger.warning(f"{place}: holds no id{others}, so it dismisses nothing. An id is like pc-3f9a1c07be.")
    return ids
