"""EPUB 2 and 3, in the order of the spine."""

from ficclaim_core.readers import draft
from ficclaim_core.readers.archive import Archive, Element, damaged, encrypted, resolve
from ficclaim_core.readers.draft import Draft, DraftWriter
from ficclaim_core.readers.formats.html import parse_page, write_page
from ficclaim_core.storage.files import decode_text

_GUIDE = {
    "toc": draft.CONTENTS,
    **dict.fromkeys(("cover", "title-page", "copyright-page", "dedication"), draft.FRONT_MATTER),
    **dict.fromkeys(("acknowledgements", "colophon"), draft.BACK_MATTER),
    "notes": draft.FOOTNOTES,
}
# A guide may point at a file that goes on into the story, so it is believed only about short ones.
_LONGEST_GUIDED_PAGE = 10_000


def is_epub(archive: Archive) -> bool:
    return b"epub" in archive.media_type or "META-INF/container.xml" in archive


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
    book = writer.finish()
    # Pages and others set a chapter's title as an ordinary paragraph, and say what it is only in the navigation.
    titles = {title for item in items.values() for title in _navigation(package, index_part, item, locked)}
    for block in book.blocks:
        block.heading = block.heading or _folded(book.text[block.start : block.end]) in titles
    return book


def _folded(title: str) -> str:
    return " ".join(title.casefold().split())


def _navigation(package: Archive, index_part: str, item: Element, locked: set[str]) -> list[str]:
    """The titles that `item` lists, if it is the navigation of EPUB 2 or 3."""
    part = resolve(index_part, item.get("href", ""))
    is_navigation = "nav" in item.get("properties", "").split() or "dtbncx" in item.get("media-type", "")
    if not is_navigation or part not in package or part in locked:
        return []
    root = parse_page(decode_text(package.read(part), package.name), package.name)
    # Only the first list is the contents. Those after it give page numbers and landmarks.
    entries = () if root is None else root.xpath("(//nav)[1]//a | //navmap//navlabel")
    return [_folded("".join(entry.itertext())) for entry in entries]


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
