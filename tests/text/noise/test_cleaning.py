"""Debris and boilerplate."""

import json
import pickle
import random
import textwrap
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lightning_topics.text.noise import debris
from lightning_topics.text.options import TextOptions
from lightning_topics.text.passages.sentences import sentence_ends_of
from lightning_topics.text.words.tokenizer import Tokenizer
from tests.corpora import planted_texts

BODIES = [f"{text.capitalize()}." for text in planted_texts(200, length=7)]
FIRST, LAST = ["Ann", "Bo", "Carla", "Dev", "Eli", "Fay", "Gus"], ["Ito", "Jones", "Kerr", "Lund", "Moro"]
DISCLAIMER = "This message is private, and meant for its addressee alone; if that is not you, then delete it."


def fitted(texts, **options):
    return TextOptions(**options).learner.fitted_tokenizer(texts)


def filled(frame, body, rng):
    first, last = rng.choice(FIRST), rng.choice(LAST)
    return frame.format(
        body=body,
        open_body=body[:-1] if rng.random() < 0.3 else body,
        first=first,
        name=f"{first} {last}",
        mail=f"{first}.{last}@firm.example".lower(),
        date=f"{rng.choice(['Mon', 'Tue'])}, {rng.randint(1, 28)} {rng.choice(['Mar', 'May'])} 2025",
        number=rng.randint(1, 10**5),
        wrapped=textwrap.fill(DISCLAIMER, rng.randint(40, 70)),
    )


def framed(frame, every=3, seed=0):
    rng = random.Random(seed)
    return [body if row % every else filled(frame, body, rng) for row, body in enumerate(BODIES)]


@pytest.mark.parametrize(
    "frame",
    [
        "{body}\n\nSent from my phone",
        "{body}\r\n\r\nKind regards,\r\nFront Desk\r\nTel. {number}\r\n" + DISCLAIMER,
        "{body}\n\nOn {date}, {name} <{mail}> wrote:\n> We have your ticket T{number}. We will reply soon.",
        "CAUTION: this mail comes from outside the firm.\n{body}",
        "Dear {first},\n{body}\nKind regards,\n{name}",
        "{body} -- Globex Ltd. All rights reserved.",
        "{body} Reference: 100{number}.",
        "{body} This mail was sent to {mail} by {name} on behalf of the firm.",
        "{open_body} Sent from my phone",
        "{body}\n\n{wrapped}",
        "{body}\nEnvoyé de mon mobile",
        "{body}\nGlobex makes the finest pumps and valves\nWinner of the prize for best firm of the year",
        "{body}\nThanks,\n{name}\nHead of Sales",
        "{body}<br><br>Sent from my phone<br>",
        "{body}\\n\\nSent from my phone",
        "{body}\n本邮件仅供收件人使用，如有误收请删除。",
    ],
)
def test_boilerplate_is_cut_from_old_and_new_texts_alike(frame):
    tokenizer = fitted(framed(frame))
    stored = json.dumps(tokenizer.settings())
    assert not any(word in stored.lower() for word in ("firm", "jones", "phone", "desk"))
    plain = list(map(Tokenizer(), BODIES))
    for same in tokenizer, Tokenizer(**json.loads(stored)), pickle.loads(pickle.dumps(tokenizer)):
        assert list(map(same, framed(frame, every=2, seed=1))) == plain


def test_a_sentence_is_cleaned_alike_alone_and_in_its_text():
    texts = framed("Dear {first},\n{body}\nSent by Dr. {name} for the help desk. " + DISCLAIMER)
    tokenizer = fitted(texts)
    for text, body in zip(texts, BODIES, strict=True):
        ends = sentence_ends_of([text])[0]
        alone = [tokenizer(text[start:end]) for start, end in zip([0, *ends], ends, strict=False)]
        assert [word for words in alone for word in words] == tokenizer(text)
        assert tokenizer.clean(text).strip() == tokenizer.cleaner.blanked(text).strip() == body
        assert len(tokenizer.cleaner.blanked(text)) == len(text)


def test_what_was_cut_is_listed_without_what_varies():
    texts = framed("{body}\nThis ticket was sent to {mail} by {name} today.")
    assert fitted(texts).boilerplate_in(texts).to_numpy().tolist() == [
        ["This ticket was sent to … by … today.", 67]
    ]


@pytest.mark.parametrize("options", [{"keep_boilerplate": True}, {"rules": 2}, {"rules": 1}])
def test_boilerplate_can_be_kept(options):
    texts = framed("{body}\nSent from my phone")
    assert "phone" in fitted(texts, **options)(texts[0])


def test_an_own_tokenizer_gets_the_clean_text():
    texts = framed("{body}\nSent from my phone")
    assert fitted(texts, tokenizer=str.split)(texts[0]) == BODIES[0].split()


def test_a_tokenizer_keeps_the_noise_that_it_has_learned():
    first = TextOptions().learner.denoising_tokenizer(framed("{body} " + DISCLAIMER))
    assert fitted(BODIES, tokenizer=first).clean(DISCLAIMER) == "" != fitted(BODIES).clean(DISCLAIMER)


def pooled(size, sentences):
    rng = random.Random(0)
    return [" ".join(rng.choices(BODIES[:size], k=sentences)) for _ in range(300)]


SUBJECTS = ["Orchard", "Concert", "Voyage", "Safari"]
SLOGAN = "Our town needs a new bridge before the winter comes, and the council has the money for it."
TICKETS = ["Cannot print", "Sent from wrong address", "Copyright claim", "Email is not working", "Opt out"]
CONTENT = {
    "a short answer, also among others": framed("Too expensive. {body}") + ["too expensive"] * 5,
    "a short answer in a second column": [*framed("{body}\n\ntoo expensive"), "Too expensive"],
    "a retweet that some comment on": framed("{body} " + SLOGAN, 15) + [SLOGAN] * 50,
    "the subjects of tickets": [f"{TICKETS[row % 5]}\n\n{body}" for row, body in enumerate(BODIES)],
    "a closing request": framed("{body} I want to close my account."),
    "the same on its own line, after thanks": framed("{body} Thanks.\nPlease close my account."),
    "a ruling": framed("{body}\n\nThe appeal is dismissed with costs."),
    "a ruling of two sentences": framed("{body} The appeal is dismissed. Costs are awarded."),
    "a complaint with a number": framed("{body}\nOrder {number} never arrived."),
    "a question about mail": framed("{body}\nIs this message and its link safe?"),
    "a set phrase": [
        f"A bill to amend the Revenue Code for {body[:-1]}, and for other purposes." for body in BODIES
    ],
    "a subject line": [f"{SUBJECTS[row % 4]}\n\n{body}" for row, body in enumerate(BODIES)],
    "a subject line with a frame": [
        f"Subject: {SUBJECTS[row % 4]}\n{body}" for row, body in enumerate(BODIES)
    ],
    "a frame around the subject": [
        f"{body}\nI am writing to you about my {body.split()[3]}" for body in BODIES
    ],
    "a sentence of one subject": framed("The harvest came late again in the old orchard. {body}", 4),
    "a question from many senders": [f"Where is my parcel?\n{a} {b}" for a in FIRST for b in LAST] + BODIES,
    "few sentences in many orders": pooled(12, 3),
    "many sentences in many orders": pooled(200, 3),
    "capitals": [f"{one}\nTHE {other}".upper() for one, other in pairwise(BODIES)],
}


@pytest.mark.parametrize("kind", CONTENT)
def test_content_that_recurs_is_kept(kind):
    assert fitted(CONTENT[kind]).boilerplate_in(CONTENT[kind])["sentence"].tolist() == []


WHOLE = "The café’s “crème brûlée” isn’t cheap 😂\nnaïve Größe привет"


@pytest.mark.parametrize(
    "exported",
    [
        WHOLE.encode().decode("latin-1"),
        WHOLE.encode().decode("latin-1").encode().decode("latin-1"),
        json.dumps(WHOLE)[1:-1],
        json.dumps(json.dumps(WHOLE))[3:-3],
        str(WHOLE.encode()),
        WHOLE.replace("\n", "_x000D_\n"),
        WHOLE.replace("\n", "\\r\\n"),
        WHOLE.encode("ascii", "xmlcharrefreplace").decode().replace("&", "&amp;amp;"),
        "".join(letter if letter.isascii() else f"<U+{ord(letter):04X}>" for letter in WHOLE),
        "".join(chr(byte) if byte < 128 else f"={byte:02X}" for byte in WHOLE.encode()).replace(
            "che", "che=\n"
        ),
        "".join(chr(byte) if 32 < byte < 128 else f"%{byte:02X}" for byte in WHOLE.encode()),
        f"<style>p {{color: red}}</style><p class=x>{WHOLE}<o:p></o:p></p>[cid:image1.png@01D](cid:12)",
        WHOLE.replace("’", "\ufffd") + " r\ufffdsum\ufffd",
        WHOLE.replace("’", " #39;"),
        WHOLE.replace("cheap", "che-\r\n  ap").replace("crème", "crè\u00ad\nme"),
    ],
)
def test_debris_becomes_no_word(exported):
    assert Tokenizer(emoji=True)(exported) == Tokenizer(emoji=True, rules=2)(WHOLE)


@pytest.mark.parametrize(
    "text",
    [
        r"open C:\new\table or \\host\temp\x and data\report.txt",
        r"D:\My Documents\tax returns, C:\users\x64 and %TEMP%\new",
        r"log in as CORP\nancy or corp\tom",
        r"$\nu \times \rho$ in \textbf{bold}",
        "n=20, p=95 and 5%25 of R&D; a<b and c>d",
        "pre-\nand post-war, great- really, Anglo-\nSaxon",
        "NÃO é só, Âge, Ça, Россия, ÅÄÖ",
    ],
)
def test_what_only_looks_like_debris_stays(text):
    assert Tokenizer().clean(text) == text


def test_the_texts_tell_a_line_break_from_a_path():
    escaped = [f"{body}\\n\\nNext" for body in BODIES]
    assert fitted(escaped)(r"late\nparcel CORP\nancy") == ["late", "parcel", "corp", "nancy"]
    assert Tokenizer(rules=3)(r"CORP\nancy") == ["corp", "ancy"]  # as stored models read it


def test_a_trackers_markup_is_no_word():
    text = "h2. Steps\n{color:#ff0000}Crash{color} !shot 1.png|thumbnail! [~accountid:5b10ac]"
    assert Tokenizer()(text) == ["steps", "crash"]


def test_no_piece_of_a_personal_detail_is_a_word():
    text = "Refund GB82 WEST 1234 5698 7654 32, o'neil.jörg@example.org or 020 7946 0958; error 404"
    assert Tokenizer(numbers=True)(text) == ["refund", "error", "404"]


def test_the_texts_tell_a_compound_from_a_split_word():
    tokenizer = fitted(["a long-term plan", "an impor-\ntant law en-\nforcement plan"])
    assert tokenizer("long-\nterm and impor-\ntant, but great- price") == [
        "long-term",
        "important",
        "great",
        "price",
    ]


def test_a_stored_model_may_read_a_space_as_the_line_break():
    assert Tokenizer(noise={"spaced": True}, rules=3)("an impor- tant plan") == ["important", "plan"]


@given(st.text(st.sampled_from("ab Ãé©\\nux0D_=%&#;<>-\n\ud83d\ufffd😂.")))
def test_any_text_can_be_cleaned(text):
    tokenizer = Tokenizer(noise={"boilerplate": [[[2659403885], 1, 0]], "spaced": True})  # "ab"
    assert len(tokenizer.clean(text)) <= len(text)
    assert Tokenizer(rules=2).clean(text) == text


def test_the_quick_check_lets_every_cue_of_a_repair_through():
    assert all(debris._may_need_repair(cue) for cues, _, _ in debris._REPAIRS for cue in cues)
    assert not debris._may_need_repair("Plain words: no more; it's 5 o'clock.")
