import phonenumbers
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lightning_topics.text.noise.personal import CARD, EMAIL, IBAN, PHONE, personal_details
from tests.text.masks import masked

DETAILS = {
    EMAIL: "ann.o'neil+shop@mail.example.co.uk|JÖRG_9@büro.example|ann (at) example.org|a@b.io",
    PHONE: "07700 900123|07700900123|+44 (0)20 7946 0958|(+44) 7700 900123|0044 20 7946 0958|(020) 7946 0958"
    "|(555) 010-4477|555-010-4477|555.010.4477|1-800-555-0199|+1 212 555 0123|2125550123|212 555 0123"
    "|030/1234567|0171 - 2345678|06 12 34 56 78|06.12.34.56.78|612 345 678|98765 43210|+919876543210"
    "|(11) 96123-4567|8 (912) 345-67-89|０９０-１２３４-５６７８|13800138000",
    CARD: "4111 1111 1111 1111|5555-5555-5555-4444|4012888888881881|3782 822463 10005"
    "|4111 1111 1111 1111 123",
    IBAN: "GB82 WEST 1234 5698 7654 32|DE89370400440532013000|nl91 abna 0417 1643 00|BE68 5390 0754 7034",
}


@pytest.mark.parametrize("frame", ["{}", "Use {} from now on.", "On 12.03.2024 ({}), 2 times", "请用{}谢谢"])
def test_details_are_found_whole(frame):
    for kind, details in DETAILS.items():
        for detail in details.split("|"):
            assert masked(frame.format(detail)) == frame.format(f"[{kind}]"), detail


@pytest.mark.parametrize(
    "country", ["US", "GB", "DE", "FR", "ES", "IT", "NL", "IN", "AU", "BR", "JP", "CN", "TR"]
)
def test_the_librarys_own_examples_are_found(country):
    number = phonenumbers.example_number_for_type(country, phonenumbers.PhoneNumberType.MOBILE)
    for form in "NATIONAL", "INTERNATIONAL", "E164":
        written = phonenumbers.format_number(number, getattr(phonenumbers.PhoneNumberFormat, form))
        assert masked(f"Try {written}!") == "Try [phone number]!"


def test_other_numbers_stay():
    for text in (
        "on 2024-03-12 10:45:12, 01.02.2023 14:30, 03/04/2021 - 05/04/2021, 01-02-2023 09 and in 1998-2004",
        "I called on 12.03.2024 about $1,234,567.89, 612 345 678 €, 1.250.000 and 0.123456789012",
        "order 2125550123, Order no. 0171234567, #0207946095, ORD-2125550123, invoice 2024-001234, 48213377",
        "order number: 4012888888881881, 112-1234567-1234567, tracking 9400 1000 0000 0000 0000 00",
        "4111 1111 1111 1112, GB82 WEST 1234 5698 7654 33, ISBN 0-306-40615-2, MA 02134-1234",
        "192.168.100.200, version 10.0.19045.3803, x.com/a/status/2125550123, 10 20 30 40 50 60",
        "from 07 / 03 / 2006-16 / 03 / 2006, x.com/status /695684523674079232",
        "@bank, 3@4.50, meet me @ home.Then",
    ):
        assert masked(text) == text


def test_neighbours_are_told_apart():
    text = "01 23 45 67 89 06 12 34 56 78; at 9:30 07700 900123 24 hours; call me on 555 0123 or a@b.io"
    expected = "{0} {0}; at 9:30 {0} 24 hours; call me on {0} or [e-mail address]".format("[phone number]")
    assert masked(text) == expected
    assert masked("555-010-4477/555-010-4478,555-010-4479") == "{0}/{0},{0}".format("[phone number]")
    assert masked("4111 1111 1111 1111 12/27") == "[card number] 12/27"


@settings(derandomize=True, max_examples=150)
@given(st.lists(st.sampled_from([*"0+()-./@ \n²٣", "07700", "900123", "4111 ", "GB82", "a.io"]), max_size=30))
def test_spans_are_in_order_and_apart(pieces):
    text = "".join(pieces)
    borders = [border for start, end, _ in personal_details(text) for border in (start, end)]
    assert borders == sorted(borders)
    assert all(0 <= border <= len(text) for border in borders)
