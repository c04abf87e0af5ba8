"""Which languages a corpus is in, and which of those a text is in, by their function words.

`Voter` is part of version 4 of the tokenizer's rules.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cache

from lightning_topics.text.words.stop_words import known_languages
from lightning_topics.text.words.terms import Terms

_FEWEST_TEXTS = 3
_LEAST_PART = 0.002  # of the texts. Fewer make no topic.

# English words and names that are function words elsewhere. They prove no language.
_ALSO_ENGLISH = """
ad ago aid akin al ate ban bare bat ben bent bet bin bus car care chin come comment con dan den die dies dig
dog don door dos ego elk end era ex fins go hat hay hem hen hi hug id inn jam kin la las los mad man med men
mere met mind mine mint mod need net non noon ok pa par pat plus pole post pot pour pre pro pun quest sale sam
san sea seal see sense sin sit solo son sub sue sun tad take tan tie till toe ton tot van vain wake want war
word"""
_ENDINGS = ("ll", "re", "ve")  # of contractions. Alone they are no English, and "ve" is Turkish for "and".


class Voter:
    """Gives a text the language that has most of its words as function words. The first wins a tie."""

    def __init__(self, languages: Sequence[str]) -> None:
        self._languages, self._votes = list(languages), _votes(tuple(languages))

    def __call__(self, terms: Iterable[str]) -> str:
        votes = self.votes(terms)
        return max(self._languages, key=votes.__getitem__) if votes else self._languages[0]

    def votes(self, terms: Iterable[str]) -> Counter[str]:
        return Counter(code for term in self._votes.keys() & terms for code in self._votes[term])


def languages_of(documents: Iterable[Sequence[str]], fewest: int = _FEWEST_TEXTS) -> list[str]:
    """English and the other languages of some texts, each given as its terms. The commonest is first."""
    voter, foreign = Voter(known_languages()), _votes(tuple(known_languages())).keys() - _votes(("en",))
    documents = list(filter(None, documents))
    rest = []  # for each text that is not English, the languages that it might be in, with their votes
    for terms in documents:
        # It takes two words, since "Rio de Janeiro" makes no text Portuguese.
        if len(own := foreign.intersection(terms)) >= 2:
            votes, sure = voter.votes(terms), voter.votes(own)
            rest.append({code: votes[code] for code in sure if sure[code] >= 2 and votes[code] > votes["en"]})
    found = ["en"]
    # Close languages share words, so the best one takes the texts that it explains nearly as well as any.
    while rest := list(filter(None, rest)):
        best = max(known_languages(), key=lambda code: sum(one.get(code, 0) for one in rest))
        if sum(best in one for one in rest) < max(fewest, _LEAST_PART * len(documents)):
            break
        found.append(best)
        rest = [one for one in rest if best not in one or one.pop(best) + 1 < max(one.values(), default=0)]
    voter = Voter(found)
    winners = Counter(voter(terms) for terms in documents if found[1:] and voter.votes(terms))
    return sorted(found, key=lambda code: -winners[code])


@cache
def _votes(languages: tuple[str, ...]) -> dict[str, list[str]]:
    votes = defaultdict[str, list[str]](list)
    for code in languages:
        for word in Terms.stop_list(code).difference(_ENDINGS if code == "en" else _ALSO_ENGLISH.split()):
            # A single Latin letter is as often an initial, a size or the end of "it's".
            if len(word) > 1 or not word.isascii():
                votes[word].append(code)
    return dict(votes)
