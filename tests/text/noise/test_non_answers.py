import pytest

from lightning_topics.text.noise.non_answers import non_answers

EMPTY = """
N/A|n.a.|-|???|Nooo|none.|idk|asdfgh|Nothing really|NOTHING AT THIS TIME!|no comments, thanks|
I donâ€™t know|I can’t think of anything right now, sorry|Nothing that comes to mind|
No further suggestions|Not that I can think of|I have nothing to add|Prefer not to say|[deleted]|
Weiss nicht|Mir fällt nichts ein|No se|Nada, gracias|Rien à signaler|Não sei|
Niente da aggiungere|Geen idee|Затрудняюсь ответить|暂时没有意见|
特にありません|잘 모르겠습니다"""
FULL = """
 |too expensive|Nothing works|No time|not good|No parking|I don't know my PIN|
None of the staff helped|Thanks|5|😡|more|All good|No idea why it failed|test results|
Nichts funktioniert|No funciona|Pas de wifi|没有停车位|駐車場がない|yes|
I got no answer|Not available|No complaints, everything was great|No response|No view|Missing|Keine Antwort|
Pas de réponse|Nada, todo bien"""


@pytest.mark.parametrize(("texts", "expected"), [(EMPTY, True), (FULL, False)])
def test_a_stock_phrase_is_no_answer_but_a_short_complaint_is_one(texts, expected):
    texts = texts.split("|")
    assert [text for text, found in zip(texts, non_answers(texts), strict=True) if found != expected] == []


def test_a_stored_run_keeps_its_own_list():
    assert non_answers(["I got no answer", "Nope, all good", "Keine Antwort", "idk"], rules=3).all()
