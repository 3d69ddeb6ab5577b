"""EPUB 2 and 3, in the order of the spine."""

from ficclaim_core.readers import draft
from ficclaim_core.readers.archive import Archive, Element, damaged, encrypted, resolve
from ficclaim_core.readers.draft import Draft, DraftWriter
from ficclaim_core.readers.formats.html import write_page
from ficclaim_core.storage.files import decode_text

_GUIDE = {
    "toc": draft.CONTENTS,
    **dict.fromkeys(("cover", "title-page", "copyright-page", "dedication"), draft.FRONT_MATTER),
    **dict.fromkeys(("acknowledgements", "colophon"), draft.BACK_MATTER),
    "notes": draft.FOOTNOTES,
}
# A guide may point at a file that goes on into the story, so it is believed only about short ones.
_LONGEST_GUIDED_PAGE = 10_000


def read_epub(data: bytes, name: str) -> Draft:
    package = Archive(data, name)
    rootfile = next(package.xml("META-INF/container.xml").iter("{*}rootfile"), None)
    if rootfile is None:
        raise damaged(name, "it names no package document")
    index_part = resolve("", rootfile.get("full-path", ""))
    index = package.xml(index_part)
    items = {item.get("id"): item for item in index.iter("{*}item")}
    spine = list({entry.get("idref"): entry for entry in index.iter("{*}itemref")}.values())
    guide = _guide(index, index_part) if len(spine) > 1 else {}
    locked = _encrypted_parts(package)

    writer = DraftWriter(name)
    for entry in spine:
        item = items.get(entry.get("idref"))
        if item is None:
            raise damaged(name, f"its spine names {entry.get('idref')!r}, which its manifest lacks")
        part = resolve(index_part, item.get("href", ""))
        if part in locked:
            raise encrypted(name)
        if item.get("media-type", "").startswith("image/"):
            continue
        page = package.read(part)
        left_out = guide.get(part) if len(page) <= _LONGEST_GUIDED_PAGE else None
        if "nav" in item.get("properties", "").split():
            left_out = draft.CONTENTS
        elif entry.get("linear") == "no":
            left_out = left_out or "pages outside the reading order"
        write_page(decode_text(page, name), writer, left_out)
    return writer.finish()


def _guide(index: Element, index_part: str) -> dict[str, str]:
    references = [(link.get("type"), link.get("href", "")) for link in index.iter("{*}reference")]
    story = {resolve(index_part, href) for kind, href in references if kind == "text"}
    pages = {resolve(index_part, href): kind for kind, href in references if "#" not in href}
    return {part: _GUIDE[kind] for part, kind in pages.items() if kind in _GUIDE and part not in story}


def _encrypted_parts(package: Archive) -> set[str]:
    """Books without DRM often list their fonts here, so only an encrypted page stops the reading."""
    if "META-INF/encryption.xml" not in package:
        return set()
    return {
        resolve("", link.get("URI", "")) for link in package.xml("META-INF/encryption.xml").iter("{*}CipherReference")
    }
