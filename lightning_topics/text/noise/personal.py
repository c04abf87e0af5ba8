"""Finding and masking e-mail addresses, phone numbers, card numbers and IBANs. People's names are not found.

Every repeat in the patterns is bounded or cannot be entered twice, so the time is linear in a text's length.
"""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

import phonenumbers
import regex
from phonenumbers import PhoneNumber, PhoneNumberFormat, normalize_digits_only

from lightning_topics.text.regexes import UNSPACED

EMAIL, PHONE, CARD, IBAN = "e-mail address", "phone number", "card number", "IBAN"

# Chinese or Korean words may touch an address, and are no part of it.
_LETTER = rf"[\w--[{UNSPACED}\p{{Hangul}}]]"
_AT = re.compile(r"@|＠|%40| ?[(\[]at[)\]] ?")
_USER = regex.compile(rf"(?rV1){_LETTER}(?:[{_LETTER}.%+'’-]{{0,62}}{_LETTER})?")  # matched backwards
_DOMAIN = regex.compile(rf"(?V1)(?:[{_LETTER}-]{{1,63}}\.){{1,8}}[{_LETTER}&&\p{{L}}]{{2,24}}")
_SEVEN_DIGITS = re.compile(r"\d(?:\W{0,3}\d){6}")
_NO_DIGIT = bytes(code for code in range(128) if not chr(code).isdigit())
# These three take `regex`, which skips to the next digit several times as fast. Its \s lacks \x1c-\x1f.
_IBAN = regex.compile(
    r"[0-9]{2}(?<=(?<![A-Za-z\d])(?<!\d-)(?P<country>[A-Za-z]{2}) ?..)"
    r"(?=(?P<rest>(?:[\s\x1c-\x1f-]?[A-Za-z0-9]){11,30}))"
)
_CARD = regex.compile(
    r"""(?<![A-Za-z\d/])(?<!\d[.-])
    (?: \d{13,16} | [46]\d{18}
      | \d{4}(?:[\s\x1c-\x1f.–-]{1,3}\d{4}){3}(?P<more>[ -]\d{3})?
      | \d{4}[\s\x1c-\x1f-]\d{6}[\s\x1c-\x1f-]\d{4,5}
    )(?![A-Za-z\d]|-\d)""",
    regex.VERBOSE,
)
_NUMBERS = regex.compile(
    r"""(?<![A-Za-z\d$€£¥₹=])(?<!\d[.-])(?<![A-Za-z]/)  # not the rest of a word, a price or a link
    (?:\((?=[+＋]?\d{1,6}\)))? (?:[+＋]\ ?)? (?:\((?=\d{1,6}\)))? \d++
    (?: (?: \)?\ ?[-‐‑–]\ ? | \)?(?:[^\S\n\t]|[\x1c-\x1f]){1,2} | [.)] | (?=\()
          | (?<!\d{6})(?<![-. ]\d{4})\ ?/\ ?            # a slash after an area code, not between two numbers
        ) (?:\((?=\d{1,6}\)))? \d++
    )*+""",
    regex.VERBOSE,
)
_CHUNK = re.compile(r"[(+＋]\S*\s*\d+\S*?(?<=\d)(?=\)?(?:\s|$))|\d(?:\S*\d)?")  # what spaces part
_DATE = re.compile(
    r"""(?: \d\d?(\ ?[-/]\ ?|\.)\d\d?\1(?:19|20)\d\d | \d\d?([-/.])\d\d?\2\d\d(?![-/.]\d)
          | (?:19|20)\d\d(?:([-/.])\d\d?\3\d\d? | [-–/](?:19|20)\d\d)
        )(?!\d)""",
    re.VERBOSE,
)
_AMOUNT = re.compile(r"\d+\.\d+|[1-9]\d{0,2}(?:\.\d{3})+")
_UNIT = re.compile(
    r"""(?!x\d|ext)[a-z] | :\d | ,\d\d?\b(?![-. ]\d)
      | \ ?(?:[$€£¥₹%]|(?:usd|eur|gbp|euros?|dollars?|pounds?|kr|zł)\b)""",
    re.VERBOSE | re.IGNORECASE,
)
_AMERICAN = re.compile(r"(?:1\W{0,3})?(?:\(\d{3}\)\W{0,3}\d{3}\W{0,3}|\d{3} ?[^\w ] ?\d{3} ?[^\w ] ?)\d{4}")

# What a number is called, just before it, settles what its digits cannot.
_LINKS = (
    r"(?:[\s:.#°º=：-]|\b(?:numbers?|numero|número|numéro|nummer|num|no|nr|n|id|code|is|was|me|us|back|on|at"
    r"|ist|mich|unter|est|moi|au|le|es|al|de|è|é)\b){0,12}$"
)
_CALLED_A_PHONE = regex.compile(
    r"(?ir)(?:\b(?:(?:tele|cell)?phone|t[eé]l|tel[eé]fon[oe]?|téléphone|ph|mob|mobile?|cell|fax|call|ring|text"
    r"|dial|reach|contact|whatsapp|handy|portable|móvil|celular|cellulare|ll[aá]m[ae]\w{0,3}|appelez|тел|телефон"
    rf"|my number|(?:telefon|handy|ruf)nummer)|电话|電話|手机|전화){_LINKS}"
)
_CALLED_A_REFERENCE = regex.compile(
    r"(?ir)(?:\b(?:orders?|invoices?|ref|reference|ticket|case|tracking|booking|confirmation|transaction|claim"
    r"|policy|serial|receipt|parcel|shipment|item|sku|isbn|imei|id|po|account|customer (?:number|no)"
    r"|bestell\w{0,8}|auftrag\w{0,8}|rechnung\w{0,8}|kunden\w{0,8}|commande|facture|pedido|factura|ordine|заказа?)"
    rf"|订单号?|注文番号|(?-i:[A-Z]{{2}})-$|#){_LINKS}"
)
_LABEL_CHARACTERS = 40

# Where a national number begins with 0, and where it does not.
_WITH_ZERO = ("GB", "DE", "FR", "IN", "AU", "NL", "IT", "JP")
_WITHOUT_ZERO = ("US", "IN", "CN", "ES", "IT", "BR", "MX", "PL", "PT", "RU")
_MOST_DIGITS = 17  # 00, and the fifteen of an international number


class Detail(NamedTuple):
    """`text[start:end]` is a personal detail of this `kind`."""

    start: int
    end: int
    kind: str


def personal_details(text: str, phones: bool = True) -> list[Detail]:
    """The details of a text, in order. None overlaps another. Dates, prices and order numbers are none."""
    finders = []
    if "@" in text or "＠" in text or "%40" in text or "at)" in text or "at]" in text:
        finders.append(_addresses)
    if len(text.encode(errors="replace").translate(None, _NO_DIGIT)) >= 7 and _SEVEN_DIGITS.search(text):
        finders += [_ibans, _cards, *[_phones] * phones]
    found: list[Detail] = []
    for find in finders:
        if details := list(find(text)):
            found += details
            text = replaced(text, details, ["\0" * (end - start) for start, end, _ in details])
    return sorted(found)


def replaced(text: str, spans: Iterable[tuple[int, int] | Detail], stand_ins: Iterable[str]) -> str:
    """The text with a stand-in for each span, in order."""
    parts, done = list[str](), 0
    for (start, end, *_), stand_in in zip(spans, stand_ins, strict=False):
        parts += text[done:start], stand_in
        done = end
    return "".join(parts) + text[done:]


def _addresses(text: str) -> Iterator[Detail]:
    done = 0
    for at in _AT.finditer(text):
        domain = at.start() > done and _DOMAIN.match(text, at.end())
        if domain and (user := _USER.match(text, done, at.start())):
            yield Detail(user.start(), done := domain.end(), EMAIL)


def _ibans(text: str) -> Iterator[Detail]:
    done = 0
    for found in _IBAN.finditer(text):
        start = found.start("country")
        if start < done or found["country"].upper() not in phonenumbers.SUPPORTED_REGIONS:
            continue
        # The pattern runs on into the next words, so the checksum says where the IBAN ends.
        for end in range(found.end("rest"), found.end(), -1):
            if text[end - 1].isalnum() and not re.match("[A-Za-z0-9]", text[end : end + 1]):
                code = re.sub(r"[\s-]", "", text[start:end])
                number = int("".join(str(int(sign, 36)) for sign in code[4:] + code[:4]))
                if len(code) >= 15 and 2 * sum(map(str.isdigit, code)) > len(code) and number % 97 == 1:
                    yield Detail(start, done := end, IBAN)
                    break


def _cards(text: str) -> Iterator[Detail]:
    for found in _CARD.finditer(text):
        if found[0].isdigit() and _is_called(_CALLED_A_REFERENCE, text, found.start(), unless="account"):
            continue
        # Three more digits belong to a long number, or are the security code of a usual one.
        for number in found[0], found[0].removesuffix(found["more"] or ""):
            digits = list(map(int, normalize_digits_only(number)))
            luhn = sum(digits[::-2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[-2::-2])
            if 2 <= digits[0] <= 6 and luhn % 10 == 0:
                yield Detail(found.start(), found.end(), CARD)
                break


def _phones(text: str) -> Iterator[Detail]:
    """Spaces part a number's groups, but also one number from the next, so each is tried as an end."""
    for run in _NUMBERS.finditer(text):
        if len(run[0]) < 7:
            continue
        chunks = [found.span() for found in _CHUNK.finditer(text, *run.span())]
        if _UNIT.match(text, run.end()):
            chunks.pop()
        done, passed = 0, 0  # `passed` counts the characters of a number that turned out to be no phone's
        for place, (start, first_end) in enumerate(chunks):
            if start < done:
                continue
            if passed <= 3 or text[start] == "(" or first_end - start >= 10:
                ends = [end for _, end in chunks[place : place + 8]]
                if end := _phone_end(text, start, ends):
                    yield Detail(start, end, PHONE)
                    done, passed = end, 0
                    continue
            passed = 0 if _DATE.match(text, start) else passed + first_end - start


def _phone_end(text: str, start: int, ends: list[int]) -> int:
    """The end that makes the surest phone number, and of those the longest. 0 if none makes one."""
    if _DATE.match(text, start) or (text[start].isdigit() and _is_called(_CALLED_A_REFERENCE, text, start)):
        return 0
    called, best = _is_called(_CALLED_A_PHONE, text, start), (0, 0)
    for end in ends:
        written = text[start:end]
        size, last = sum(map(str.isdigit, written)), written.split()[-1]
        amount = _AMOUNT.fullmatch(last) and not (called or "(" in written)
        if size > _MOST_DIGITS or amount or written.count("/") > 1 or _DATE.fullmatch(last):
            break
        if size >= 7 and (sureness := _sureness(written) or int(called and size <= 12)):
            best = max(best, (sureness, end))
    return best[1]


@lru_cache(maxsize=10_000)
def _sureness(written: str) -> int:
    """2 for a number that a country has in use, 1 for one that only has the form, and otherwise 0."""
    digits, groups = normalize_digits_only(written), re.findall(r"\d+", written)
    if written.lstrip("(")[0] in "+＋" or (digits.startswith("00") and len(digits) > 10):
        number = _parsed("+" + digits.removeprefix("00"), None)
        return phonenumbers.is_possible_number(number) + phonenumbers.is_valid_number(number)
    if digits[0] == "0":
        if not (10 - (written[0] == "(") <= len(digits) <= 12 and len(groups[0]) > 1 and digits[1] != "0"):
            return 0
        return 1 + any(phonenumbers.is_valid_number(_parsed(digits, country)) for country in _WITH_ZERO)
    if _AMERICAN.fullmatch(written):
        return 2  # nothing but an American number is written so
    if len(groups) == 1:  # in most countries any ten digits are in use, but not in these
        countries = ("US", "CN") if len(digits) >= 10 else ()
        return 2 * any(_national(digits, country, whole=True) for country in countries)
    return 2 * (len(digits) >= 9 and any(_national(written, country) for country in _WITHOUT_ZERO))


def _national(written: str, country: str, whole: bool = False) -> bool:
    """Whether the number is in use there, and is grouped as that country groups it."""
    if not phonenumbers.is_valid_number(number := _parsed(written, country)):
        return False
    if whole:
        return country == "US" or phonenumbers.number_type(number) == phonenumbers.PhoneNumberType.MOBILE
    usual = re.findall(r"\d+", phonenumbers.format_number(number, PhoneNumberFormat.INTERNATIONAL))[1:]
    groups = list(map(normalize_digits_only, re.findall(r"\d+", written)))
    in_threes = country == "ES" and all(len(group) == 3 for group in groups)  # as usual there as in pairs
    return in_threes or usual in (groups, groups[1:])


def _parsed(written: str, country: str | None) -> PhoneNumber:
    try:
        return phonenumbers.parse(written, country)
    except phonenumbers.NumberParseException:
        return PhoneNumber(0, 0)


def _is_called(label: regex.Pattern, text: str, start: int, unless: str = "\0") -> bool:
    found = label.match(text[max(start - _LABEL_CHARACTERS, 0) : start])
    return found is not None and unless not in found[0].lower()
