"""Terms that judge a thing. "Friendly staff" would misname a topic that also holds the complaints."""

from collections import Counter
from collections.abc import Sequence

_MINORITY = 0.25  # a topic has two sides if the smaller has this part of the texts that take one
_ODDS = 3  # a term keeps to one side if its odds of praise differ from its topic's by this factor
_FEWEST = 10  # texts that hold a term and take a side, for it to be judged

# For runs without tone, and so in English only. The list is model-written.
_OPINIONS = frozenset(
    """
    adorable amazing attentive awesome beautiful beautifully best better brilliant charming clean comfortable
    comfy convenient courteous cozy cute decent delicious delightful easy efficient enjoy enjoyed excellent
    exceptional fabulous fantastic favorite favourite fine flattering friendly gorgeous glad good great happy
    helpful ideal immaculate impressed incredible knowledgeable like liked love loved lovely loves nice nicely
    outstanding perfect perfectly pleasant pleased polite pretty quiet reasonable satisfied spacious spotless
    stunning superb tasty terrific welcoming wonderful yummy
    annoying awful bad bland cramped dirty disappointed disappointing disappointment disgusting dishonest
    dreadful filthy hate hated horrible nasty noisy overpriced pathetic poor poorly ridiculous rude slow stale
    terrible ugly unacceptable uncomfortable unflattering unfortunately unfriendly unhappy unhelpful
    unprofessional useless worse worst
    """.split()  # noqa: SIM905
)


def takes_sides(term: str) -> bool:
    """Whether a term, as usually spelled, holds a word that judges. A name such as Great Britain does not."""
    words = term.split()
    return not _OPINIONS.isdisjoint(words if words[1:] and words[-1].istitle() else term.lower().split())


def is_lopsided(sides: Sequence[int], topic: Counter[int]) -> bool:
    """Whether a term keeps to one side, in a topic that has two. Praise is 1 and a complaint −1.

    `sides` are those of the texts that hold the term, and `topic` counts those of all its texts.
    """
    praise, complaints = sides.count(1), sides.count(-1)
    if praise + complaints < _FEWEST or min(topic[1], topic[-1]) < _MINORITY * (topic[1] + topic[-1]):
        return False
    odds = (praise + 1) / (complaints + 1) * (topic[-1] + 1) / (topic[1] + 1)
    return not 1 / _ODDS < odds < _ODDS
