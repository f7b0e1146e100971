"""Builds lines of styled text. No control character gets past these functions."""

from rich.cells import cell_len, set_cell_size
from rich.segment import Segment
from rich.style import Style

Line = list[Segment]

# These use the terminal's own colours, and each has a word or a shape that says the same without colour.
PLAIN = Style()
BOLD = Style(bold=True)
DIM = Style(dim=True)
BAR = Style(reverse=True, bold=True)
FOLDER = Style(color="blue", bold=True)
GAUGE = Style(color="cyan")
NOTICE = Style(color="magenta", bold=True)
WARNING = Style(color="red", bold=True)
CAUTION = Style(color="yellow")
VERDICT_STYLES = {
    "safe": Style(color="green", bold=True),
    "review": Style(color="yellow", bold=True),
    "keep": Style(color="cyan", bold=True),
}
_CURSOR = Style(reverse=True)


def span(text: str, style: Style = PLAIN) -> Segment:
    """Styles text, which is never read as markup, and cannot hold a control or an escape sequence."""
    return Segment(_printable(text), style)


def cell(text: str, width: int) -> str:
    """Pads or cuts text to a width on the screen."""
    text, width = _printable(text), max(width, 1)
    return set_cell_size(text, width) if cell_len(text) <= width else set_cell_size(text, width - 1) + "…"


def keep_end(text: str, width: int) -> str:
    """Cuts the start off a path that is too wide, since its end tells it from its neighbours."""
    text = _printable(text)
    if cell_len(text) <= width:
        return text
    text = text[-max(width, 1) :]
    while text and cell_len(text) >= width:
        text = text[1:]
    return "…" + text


def fit(line: Line, width: int) -> Line:
    """Pads or cuts a line to a width."""
    if Segment.get_line_length(line) > width:
        return [*Segment.adjust_line_length(line, max(width - 1, 0), PLAIN), span("…")]
    return Segment.adjust_line_length(line, width, PLAIN)


def selected(line: Line) -> Line:
    """Draws a line as the one under the cursor."""
    return [Segment("".join(part.text for part in line), _CURSOR)]


def paragraph(text: str | None, style: Style = PLAIN) -> Line:
    """Returns text that Textual will wrap, with the end of its line, or nothing if there is no text."""
    return paragraphs(text, style=style) if text else []


def paragraphs(*texts: str, style: Style = PLAIN) -> Line:
    """Returns each text on lines of its own. An empty one is a blank line."""
    return [Segment(_printable(text) + "\n", style) for text in texts]


def gauge(fraction: float, width: int) -> str:
    """Draws a bar, to an eighth of a cell."""
    whole, eighths = divmod(round(min(max(fraction, 0), 1) * width * 8), 8)
    return ("█" * whole + " ▏▎▍▌▋▊▉"[eighths].strip()).ljust(width)


def _printable(text: str) -> str:
    if text.isprintable():
        return text
    return "".join(each if each.isprintable() else " " if each.isspace() else "\ufffd" for each in text)
