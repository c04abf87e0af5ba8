"""The text that a browser shows of an HTML page or mail."""

from typing import Any

_NOT_CONTENT = ("head", "script", "style", "noscript", "template", "nav", "footer", "svg")
_BLOCKS = (
    "p div li dt dd tr td th h1 h2 h3 h4 h5 h6 hr section article header main aside address blockquote pre "
    "caption figure figcaption details summary legend option table ul ol dl form"
)
# These may lie inside a word. Any other element, such as a button, is set off by spaces.
_IN_A_WORD = "a span b i u s em strong font mark small big sub ins del strike abbr code tt wbr bdi bdo ruby"
# A line break in the source is a space, so the breaks that are shown get marks of their own.
_PARAGRAPH, _LINE, _QUOTED = "\u2029", "\u2028", "\ue000"


def shown_text(markup: str, quote: str = "") -> str:
    """Paragraphs are parted by blank lines. `quote` begins each line of a block quotation."""
    from lxml import etree, html

    parser = html.HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True, remove_pis=True)
    if (page := etree.fromstring(markup.encode(errors="replace") or b" ", parser)) is None:
        return ""
    etree.strip_elements(page, *_NOT_CONTENT, with_tail=False)
    marks = dict.fromkeys(_BLOCKS.split(), _PARAGRAPH) | dict.fromkeys(_IN_A_WORD.split(), "")
    for element in page.iter("*"):
        mark = marks.get(element.tag, " ")
        inside = _LINE if element.tag == "br" else mark
        text = (element.text or "").replace("\n", _LINE if element.tag == "pre" else " ")
        element.text = inside + text
        element.tail = (mark or " " * _touches_its_like(element)) + (element.tail or "")
    for element in page.xpath("//blockquote | //blockquote//*") if quote else ():
        element.text = _QUOTED + element.text.replace(_PARAGRAPH, _PARAGRAPH + _QUOTED)
        for child in element:
            child.tail += _QUOTED
    paragraphs = (
        "\n".join(filter(None, (_line(line, quote) for line in paragraph.split(_LINE))))
        for paragraph in page.text_content().split(_PARAGRAPH)
    )
    return "\n\n".join(filter(None, paragraphs))


def _touches_its_like(element: Any) -> bool:
    """A page's style sets links and labels apart. But Word cuts words into spans, which have a style each."""
    pair = element, element.getnext()
    return not element.tail and all(
        one is not None and one.tag in ("a", "span") and not {"style", "lang"} & set(one.attrib)
        for one in pair
    )


def _line(line: str, quote: str) -> str:
    words = " ".join(line.replace(_QUOTED, "").split())
    return quote + words if words and _QUOTED in line else words
