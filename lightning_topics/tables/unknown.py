"""What to do with a file whose format is not read."""

from contextlib import suppress
from pathlib import Path

from lightning_topics.errors import InputError
from lightning_topics.tables.formats import plain
from lightning_topics.tables.opening import PACKED, open_bytes
from lightning_topics.tables.options import Request

_ADVICE = {
    ".doc .rtf .odt .pages .wpd": "Open it in a word processor, and save it as .docx.",
    ".ppt .pptx .odp .key .epub": "Save it as PDF.",
    ".pst .ost .olm .msg .emlx": "Export the mails from a mail program as .mbox or .eml.",
    ".bib .enw .enl": "Export the references as RIS.",
    ".ass .ssa .sbv .ttml .dfxp": "Export the subtitles as .srt or .vtt.",
    ".mp3 .mp4 .m4a .wav .mov .ogg .opus .webm": "Have it transcribed, and give the .vtt, .srt or .docx.",
    ".png .jpg .jpeg .tif .tiff .heic": "Have its text recognised (OCR), and save that as .txt.",
    ".7z .rar .tar .tgz": "Unpack it, and name the folder.",
}
_OTHERWISE = "Export it from its program as CSV, with a header row and a row for each text."


def advice_on(suffix: str) -> str:
    return next((advice for kinds, advice in _ADVICE.items() if suffix in kinds.split()), _OTHERWISE)


def refusal(path: Path, suffix: str, request: Request) -> InputError:
    """Renaming is advised only where it would work."""
    advice = advice_on(suffix)
    if advice == _OTHERWISE and path.suffix.lower() != ".zip" and _reads_as_plain(path, request):
        name = f"{path.stem}.txt{path.suffix}" if path.suffix.lower() in PACKED else f"{path.name}.txt"
        advice = f"It holds plain text, which is read if you rename it {name}."
    return InputError(f"The format of {path} is not known. {advice}")


def _reads_as_plain(path: Path, request: Request) -> bool:
    with suppress(InputError):
        with open_bytes(path) as file:
            start = file.read(4096)
        if b"\0" not in start and not start.lstrip().startswith(b"<"):
            reader = plain.export_reader(path, request) or plain.read
            return next(reader(path, request), None) is not None
    return False
