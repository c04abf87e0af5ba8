"""Finding the footers, greetings and notices that recur across many texts.

That a sentence recurs proves nothing, since many people ask for the same thing. It must also show that it is
about the message and not about its subject, and when in doubt it is content.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, count, groupby

from lightning_topics.text.memo import Memo
from lightning_topics.text.noise.boilerplate import Template, Word, sentences_of, words_of

_FEWEST_TEXTS = 5
_LEAST_PART = 0.005  # of the different texts
_LONG_FOOTER = 12  # words. People do not type so many alike, on lines of their own under what they wrote.
_LONG_SUBJECT = 6  # words. A shorter line above a text may be its subject, whatever it says.

# The lists are model-written.
_GREETING = re.compile(
    r"(?i:dear|hi|hello|hey|good (?:morning|afternoon|evening)|hallo|liebe[rs]?|sehr geehrte[rs]?|guten tag"
    r"|bonjour|ch[eè]re?|hola|estimad[oa]s?|olá|prezad[oa]|ciao|gentile|beste|geachte)"
    r"(?: (?:[A-ZÀ-Þ][\w.]*|team|all|there|support|sir|madam|or|und)){0,4}\W*"
)
_FAREWELL = re.compile(
    r"""(?x)\W*(?i:
      (?P<thanks>(?:many\ )?thanks|thank\ you|best|cheers)  # these close a mail only on a line of their own
    | (?:(?:with\ )?(?:kind(?:est)?|best|warm(?:est)?|thanks\ (?:and|&))\ )?(?:regards|wishes)
    | (?:yours\ )?(?:sincerely|faithfully|truly) | (?:\w+\ ){0,2}gr(?:ü|ue)(?:ß|ss)en? | gruß
    | (?:bien\ )?cordialement | (?:un\ )?saludos? | atentamente | atenciosamente | (?:cordiali\ )?saluti
    | met\ vriendelijke\ groet(?:en)? | с\ уважением
    )(?:,(?:\ [A-ZÀ-Þ][\w.]*){1,4})?\W*"""
)
_NOTICE = re.compile(
    r"""(?ix)
      ^\W*(?:sent|posted|submitted|gesendet|envoyé|enviado|inviato|verzonden|verstuurd|отправлено)
        \ (?:from|via|with|using|von|mit|de|depuis|desde|do|da|vanaf|met|с|из)\b
    | ^\W*(?:von\ meinem|get\ outlook|powered\ by|translated\ by|copyright\W+(?:c\W+)?\d) | ^[-–—]{2}[ ]
    | ^\W*(?:disclaimer|confidential(?:ity)?(?:\ not\w+)?):
    | ^\W*(?:caution|warning|external)\b.*\b(?:outside|external|sender)
    | ^\W*(?:ref|reference|ticket|case)\b(?:\W|id|number|no)*+[a-z-]*+\d[\w-]*+\W*$
    | \bthis\ (?:electronic\ )?(?:(?:e-?)?mail|message|communication|transmission)
        (?:,|\ (?:is|was|may|has|and|contains|comes|originated|in\ error)\b|\ \()
    | \bthis\ (?:review|call|chat|conversation|survey|ticket)\ (?:was|may\ be|has\ been)
        \ (?:collected|recorded|sent|created|generated|posted|translated)
    | \b(?:diese|cet?|est[ea]|quest[oa]|dit|deze)
        \ (?:e-?mail|nachricht|message|courriel|mensaje|correo|mensagem|messaggio|bericht)\b(?:\W+\w+){4}
    | \b(?:intended\ (?:recipient|solely|only)|(?:notify|contact|inform|tell)\ the\ sender|do\ not\ reply
        |(?:^|here\ )to\ (?:unsubscribe|opt\ out)|rights\ reserved|before\ printing|registered\ in\ .*\d
        |(?:views|opinions)\ expressed|you\ for\ (?:contacting|choosing|reaching)|follow\ us
        |automat(?:ed|ic)\ (?:message|reply|e-?mail))\b
    | ^\W*(?:(?:please\ )?(?:call|contact|visit|e-?mail)\ (?:us|me|our)\b.{0,40}|(?:tel|phone|mobile|fax)\W*)
        (?:\d{2}|@|www\.|://)
    | ©|本(?:电子)?邮件|此邮件|发自我的|このメール|本メール|から送信
    """
)
_WRITER = re.compile(r"\b(?:I|[Ii]ch|[Jj]e|[Yy]o|[Ii]k)\b|\bi |\?$")  # she speaks of herself, or asks
_OWN = re.compile(r"(?i)\b(?:my|meine?[nmrs]?|mon|ma|mi|mijn)\b")


@dataclass(slots=True)
class _Sentence:
    text: str
    place: int
    line: int
    words: list[Word]
    form: tuple[int, ...]  # its words without the names, which may vary
    recurs: bool = False


def find_boilerplate(texts: Iterable[str]) -> list[Template]:
    """The templates of the boilerplate in mended texts, the commonest first. The time is linear."""
    words = Memo(words_of)
    split = [list(_sentences(text, words)) for text in dict.fromkeys(texts)]
    fewest = max(_FEWEST_TEXTS, _LEAST_PART * len(split))
    spread = Counter(form for text in split for form in {one.form for one in text})
    for one in chain.from_iterable(split):
        one.recurs = spread[one.form] >= fewest
    endings = Counter(tuple(one.form for one in _last_lines(text)) for text in split)

    uses = defaultdict[tuple[int, ...], list[_Sentence]](list)
    for text in split:
        last = _last_lines(text)
        long = sum(len(one.words) for one in last) >= _LONG_FOOTER
        footer = last if long and endings[tuple(one.form for one in last)] >= fewest else []
        for form, one in {one.form: one for one in (*_standard_wording(text), *footer)}.items():
            personal = _WRITER.search(one.text) or (_OWN.search(one.text) and not _NOTICE.search(one.text))
            if one.recurs and not personal:
                uses[form].append(one)
    found = [own for form, own in uses.items() if len(own) >= max(fewest, spread[form] / 2)]
    return [_template(own) for own in sorted(found, key=len, reverse=True)]


def _standard_wording(text: list[_Sentence]) -> list[_Sentence]:
    """Greetings, notices with the rest of their line, and all from a farewell or a notice to the end."""
    found, said = list[_Sentence](), False
    for _, sentences in groupby(text, lambda one: one.line):
        line = list(sentences)
        notices = [
            one.recurs
            and (said or one is not line[0] or len(one.words) > _LONG_SUBJECT)
            and _NOTICE.search(one.text)
            for one in line
        ]
        whole_line = any(notices) and all(one.recurs for one in line) and len(line) < len(text)
        for one, notice in zip(line, notices, strict=True):
            farewell = one.recurs and _FAREWELL.fullmatch(one.text)
            if said and (notice or (farewell and (len(line) == 1 or not farewell["thanks"]))):
                return found + (line if whole_line else []) + text[one.place :]
            if notice or whole_line or (one.recurs and _GREETING.fullmatch(one.text)):
                found.append(one)
            else:
                said = True
    return found if said else []


def _last_lines(text: list[_Sentence]) -> list[_Sentence]:
    """The lines below the last sentence that is the writer's own."""
    own = [one.line for one in text if not one.recurs]
    return [one for one in text if one.line > own[-1]] if own else []


def _template(uses: list[_Sentence]) -> Template:
    held = [{word.digest for word in one.words} for one in uses]
    fixed = set.intersection(*held)
    names = max(map(len, held)) - len(fixed)
    # A long word is likely to be a rare one, and a new name may be longer than any that was seen.
    longest = sorted(uses[0].words, key=lambda word: -len(word.text))
    return Template(
        list(dict.fromkeys(w.digest for w in longest if w.digest in fixed)), names + bool(names), 0
    )


def _sentences(text: str, words: Memo[tuple[Word, ...]]) -> Iterator[_Sentence]:
    places, line = count(), 0
    for sentence in sentences_of(text):
        if found := list(chain.from_iterable(map(words.__getitem__, sentence.split()))):
            fixed = [word for word in found[1:] if not word.capital or sentence.isupper()]
            form = tuple(word.digest for word in (found[0], *fixed))
            yield _Sentence(" ".join(sentence.split()), next(places), line, found, form)
        line += "\n" in sentence[len(sentence.rstrip()) :] or sentence.endswith("\r")
