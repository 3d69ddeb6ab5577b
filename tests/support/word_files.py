"""Making, reading and editing Word files as Word would, without plotcheck's own code."""

import zipfile

import docx
from docx.oxml import parse_xml
from lxml import etree

WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
W = f"{{{WORD}}}"
W14 = "{http://schemas.microsoft.com/office/word/2010/wordml}"
W15 = "{http://schemas.microsoft.com/office/word/2012/wordml}"
MAIN, COMMENTS, STATES = "word/document.xml", "word/comments.xml", "word/commentsExtended.xml"


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def write_docx(path, *paragraphs):
    """Each paragraph is given as the XML inside it."""
    document = docx.Document()
    for inside in paragraphs:
        document.element.body.sectPr.addprevious(parse_xml(f'<w:p xmlns:w="{WORD}">{inside}</w:p>'))
    document.save(path)
    return path


def part(path, name=MAIN):
    with zipfile.ZipFile(path) as package:
        return etree.fromstring(package.read(name))


def change_part(path, name, change):
    """Save the file again, after `change` has had its way with one part's root."""
    root = part(path, name)
    change(root)
    with zipfile.ZipFile(path) as package:
        members = {member: package.read(member) for member in package.namelist()} | {name: etree.tostring(root)}
    with zipfile.ZipFile(path, "w") as package:
        for member, data in members.items():
            package.writestr(member, data)


def comments(path):
    """`(author, commented text, comment)` for each comment, in the order of the text."""
    covered, inside = {}, set()
    for element in part(path).iter():
        if element.tag == f"{W}commentRangeStart":
            assert element.get(f"{W}id") not in covered
            covered[element.get(f"{W}id")] = ""
            inside.add(element.get(f"{W}id"))
        elif element.tag == f"{W}commentRangeEnd":
            inside.remove(element.get(f"{W}id"))
        elif element.tag in (f"{W}t", f"{W}tab"):
            for number in inside:
                covered[number] += element.text or "\t"
    by_number = {comment.get(f"{W}id"): comment for comment in part(path, COMMENTS)}
    references = [reference.get(f"{W}id") for reference in part(path).iter(f"{W}commentReference")]
    assert not inside
    assert sorted(by_number) == sorted(covered) == sorted(references)
    return [(by_number[n].get(f"{W}author"), text, _text(by_number[n])) for n, text in covered.items()]


def paragraph_id(path, words):
    comment = next(comment for comment in part(path, COMMENTS) if words in _text(comment))
    return comment.findall(f"{W}p")[-1].get(f"{W14}paraId")


def resolve(path, words):
    """Resolve the comment that holds `words`."""
    wanted = paragraph_id(path, words)
    change_part(path, STATES, lambda root: root.find(f"*[@{W15}paraId='{wanted}']").set(f"{W15}done", "1"))


def reply(path, words, text):
    """Answer the comment that holds `words`."""
    parent = paragraph_id(path, words)
    number = next(comment for comment in part(path, COMMENTS) if words in _text(comment)).get(f"{W}id")
    answer = etree.fromstring(
        f'<w:comment xmlns:w="{WORD}" w:id="900" w:author="Me"><w:p>{run(text)}</w:p></w:comment>'
    )
    answer[0].set(f"{W14}paraId", "0000ABCD")

    def anchor(root):
        for mark in root.findall(f".//*[@{W}id='{number}']"):
            mark.addnext(etree.Element(mark.tag, {f"{W}id": "900"}))

    state = etree.Element(f"{W15}commentEx", {f"{W15}paraId": "0000ABCD", f"{W15}paraIdParent": parent})
    change_part(path, MAIN, anchor)
    change_part(path, COMMENTS, lambda root: root.append(answer))
    change_part(path, STATES, lambda root: root.append(state))


def retype(path, old, new):
    def change(root):
        [node] = [node for node in root.iter(f"{W}t") if old in (node.text or "")]
        node.text = node.text.replace(old, new)

    change_part(path, MAIN, change)


def _text(comment):
    return "\n".join("".join(paragraph.itertext(f"{W}t")) for paragraph in comment.iter(f"{W}p"))
