import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lightning_topics.text.noise.quotes import quoted_spans
from lightning_topics.text.options import TextOptions
from lightning_topics.text.words.tokenizer import Tokenizer

HEADER = "From: Ann Ito\nSent: Monday, 3 March 2025 09:12\nTo: Desk\nSubject: RE: bill\n\nOld invoice."


@pytest.mark.parametrize(
    "mail",
    [
        f"{{}}\n\n-----Original Message-----\n{HEADER}",
        f"{{}}\r\n________________________________\r\n{HEADER}".replace("o\n", "o\r\n"),
        f"{{}} {HEADER}".replace("\n", " "),
        f"{{}}\n\n{HEADER}".replace("\n", "\\n"),
        f"{{}}<br><br>{HEADER}".replace("\n", "<br>"),
        f"{{}}\n---------- Forwarded message ---------\n{HEADER}",
        "{}\n\nVon: Ann Ito\nGesendet: Montag, 3. März 2025\nBetreff: Rechnung\n\nAlte Rechnung.",
        "{}\n\nOn Mon, Mar 3, 2025 at 9:12 AM Ann Ito <\nann@example.org> wrote:\n\n> Old bill.\n>> Older.",
        "{}\n\nOn Mon, Mar 3, 2025 at 9:12 AM Ann Ito wrote:\nOld invoice.",
        "{} On 3 Mar 2025, Ann Ito <ann@example.org> wrote: Old invoice.",
        "{}\n\n> On 3 Mar 2025, at 09:12, Ann Ito wrote:\n>\n> Old invoice.",
        "On 03/03/2025 09:12, Ann Ito wrote:\n> Old invoice.\n\n{}\n\n> Older.\n\n",
        "{}\n\nAm 03.03.25 um 09:12 schrieb Ann Ito:\n> Alte Rechnung.",
        "{}\n\nLe lun. 3 mars 2025 à 09:12, Ann Ito <ann@example.org> a écrit :\n> Facture.",
        "{}\n\nпн, 3 мар. 2025 г. в 09:12, Ann Ito <ann@example.org>:\n> Счёт.",
        "{}\n\nFrom: Ann Ito\nDate: 3 March\nTo: Desk\nSubject: bill\n\nOld invoice.",
        "{}\nAnn Ito wrote:\n> Old invoice.",
        "{}\n\n&gt; Old invoice.\n&gt; Older.",
    ],
)
def test_only_the_writers_words_count(mail):
    text, tokenizer = mail.format("Parcel lost."), Tokenizer()
    assert tokenizer(text) == tokenizer(tokenizer.cleaner.blanked(text)) == ["parcel", "lost"]
    assert len(tokenizer.cleaner.blanked(text)) == len(text)


@pytest.mark.parametrize(
    "text",
    [
        HEADER,
        "> Only a quote.",
        "> The line that I answer\nI disagree.",
        "Fine.\n> A quote whose > line breaks were lost, and then my answer",
        "Years of use:\n> 5 years",
        "My trip\nFrom: London\nTo: Paris\nThe train was late.",
        "Bad. On 3 May 2020 the judge wrote: the appeal fails.",
        "On Monday at 10:30 my landlord wrote:\npay now",
    ],
)
def test_other_texts_stay_whole(text):
    assert quoted_spans(text) == []


@pytest.mark.parametrize("options", [{"keep_boilerplate": True}, {"rules": 3}])
def test_quotes_can_be_kept(options):
    text = f"Parcel lost.\n{HEADER}"
    assert "invoice" in TextOptions(**options).learner.fitted_tokenizer([text])(text)


@settings(derandomize=True, max_examples=100)
@given(st.lists(st.sampled_from(["\n", "> ", "a ", "&gt;", "\\n", "On 3 May 2025 9:12 A wrote:", HEADER])))
def test_spans_are_in_order_and_apart(pieces):
    text = "".join(pieces)
    borders = [0, *(border for span in quoted_spans(text) for border in span), len(text)]
    assert borders == sorted(borders)
