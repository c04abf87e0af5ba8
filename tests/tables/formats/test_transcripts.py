import pytest

from lightning_topics.errors import InputError
from tests.tables.sources import SENTENCES, read, written

SAID = [f"{text}." for text in SENTENCES]
SPEAKERS = ["Ann Ash", "Bo de Birch", "Bo de Birch", "Çelik"] * 2 + ["Ann Ash", "Çelik", "Dr. Elm", "Çelik"]


def talk(form, speakers=SPEAKERS):
    return "".join(
        form.format(who=who, said=said, n=n + 1, at=f"00:{n:02}:09", to=f"00:{n:02}:30")
        for n, (who, said) in enumerate(zip(speakers, SAID, strict=True))
    )


@pytest.mark.parametrize(
    ("name", "opening", "form"),
    [
        ("a.txt", "", "{who}: {said}\n"),
        ("a.txt", "Our meeting\nDate: 2 May\nPresent: Ann, Bo\n\n", "{who}:\t{said} [laughs]\r\n\r\n"),
        ("a.txt", "", "{who}:\n{said}\n\n"),
        ("a.md", "# Notes\n", "**{who}:** {said}\n\n"),
        ("a.txt", "", "{who}  {n}:09\n{said}\n\n"),
        ("a.txt", "", "{who} ({at}):\n{said} (inaudible {to})\n\n"),
        ("a.txt", "", "[{at}]\xa0{who}\xa0: {said}\n"),
        ("a.txt", "", "[{who}] {at}\n{said}\n\n"),
        ("a.txt", "", "{at} {who}\n{said}\n"),
        ("a.txt", "", "{at}\n{who}: {said} #{to}-4#\n"),
        ("a.txt", "", "{at} From {who} to Everyone:\n\t{said}\n"),
        ("a.txt", "", "0:{n}:9.0 --> 0:{n}:30.5\n{who}\n{said}\n"),
        ("a.vtt", "WEBVTT\n\n", "{n}\n{at}.000 --> {to}.000\n{who}: {said}\n\n"),
        ("a.vtt", "\ufeffWEBVTT\n\nNOTE by us\n\n", "x/{n}\n{at}.000 --> {to}.000\n<v {who}>{said}</v>\n\n"),
        ("a.srt", "", "{n}\r\n{at},000 --> {to},000\r\n{who}: <i>{said}</i>\r\n \r\n"),
    ],
    ids=range(15),
)
def test_a_row_for_each_turn(tmp_path, name, opening, form):
    table, texts, _ = read(written(tmp_path / name, opening + talk(form)))
    assert (texts, table["speaker"].tolist()) == (SAID, SPEAKERS)
    assert table["start"].is_unique == ("{at}" in form or ":{n}" in form or "{n}:" in form)


def test_names_alone_on_their_lines(tmp_path):
    speakers = ["Ann Ash", "Bo de Birch", "Speaker 3"] * 4
    content = talk("{who}\n{said}\n", speakers) + "Ann Ash stopped transcription"
    table, texts, _ = read(written(tmp_path / "a.txt", content))
    assert (texts, table["speaker"].tolist()) == (SAID, speakers)


def test_a_turn_keeps_its_later_lines(tmp_path):
    later = "\nAction: ask\nAction: wait\nNote: it rained\nAround 9:30\n9:30 is late"
    content = talk("{who}: {said}\n").replace("\n", f"{later}\n", 1)
    assert read(written(tmp_path / "a.txt", content))[1] == [SAID[0] + later, *SAID[1:]]


def test_the_cues_of_a_sentence_are_joined_and_rolling_lines_count_once(tmp_path):
    lines = [
        " \nthe bus<00:00:01.000><c> was</c>",
        "the bus was\n ",
        "the bus was\nlate.",
        "[Music]",
        ">> Why?",
    ]
    cues = (f"00:0{n}.000 --> 00:0{n + 1}.000 align:start\n{own}\n\n" for n, own in enumerate(lines))
    assert read(written(tmp_path / "a.vtt", "WEBVTT\n\n" + "".join(cues)))[1] == ["the bus was late.", "Why?"]


def test_interviews_in_a_folder(tmp_path):
    word = pytest.importorskip("docx").Document()
    content = talk("{who}: {said}\n", ["Interviewer", "Respondent"] * 6)
    for line in content.splitlines():
        word.add_paragraph(line)
    word.save(tmp_path / "1.docx")
    written(tmp_path / "2.txt", content)
    written(tmp_path / "3.txt", "A field note")
    table, texts, said = read(tmp_path)
    assert list(filter(None, texts)) == [*SAID[1::2] * 2, "A field note"]
    assert list(filter(None, table["question"])) == SAID[::2] * 2 and "12" in said
    assert table["speaker_id"][table["speaker"] == "Respondent"].nunique() == 2


def test_a_transcript_among_documents_is_one_text(tmp_path):
    written(tmp_path / "a.srt", talk("{n}\n{at},000 --> {to},000\n{who}: {said}\n\n"))
    for name in "bc":
        written(tmp_path / f"{name}.txt", name)
    assert read(tmp_path)[1] == ["\n".join(SAID), "b", "c"]


def test_subtitles_without_cues_are_refused(tmp_path):
    with pytest.raises(InputError, match="no cues"):
        read(written(tmp_path / "a.vtt", "WEBVTT\n\nHello"))


@pytest.mark.parametrize(("names", "gap"), [(["Ann Ash", "Bo Birch"], "\n"), (["Ann", "Bo"], "\n\n")])
def test_long_turns_with_full_names_or_a_paragraph_each(tmp_path, names, gap):
    turn = "\n".join(SAID[:7])
    table, texts, _ = read(written(tmp_path / "a.txt", gap.join(f"{name}: {turn}" for name in names * 3)))
    assert (table["speaker"].tolist(), texts) == (names * 3, [turn] * 6)


def test_a_records_unknown_fields_are_no_speakers(tmp_path):
    records = (f"Title: Ours\nProduct: Bus\nColour: Red\nReview: {said}\n\n" for said in SAID)
    with pytest.raises(InputError, match="seems to hold records"):
        read(written(tmp_path / "a.txt", "".join(records)))
