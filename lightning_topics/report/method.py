"""How a run was made, in words that the page and the workbook share."""

from lightning_topics.analysis.stats import stability
from lightning_topics.analysis.tone.learned import FOLDS
from lightning_topics.analysis.tone.sides import NEUTRAL
from lightning_topics.notes import without_folders
from lightning_topics.run.parts import Run
from lightning_topics.run.settings import NO_EMBEDDINGS
from lightning_topics.run.tables.declared import Tables
from lightning_topics.run.tables.shaping import by_hand


def sentences(*parts: object) -> str:
    """Each part is a sentence, or else a condition that failed."""
    return " ".join(str(part) for part in parts if part)


def title_of(run: Run) -> str:
    return run.asked["title"] or "What these texts are about"


def settings_of(run: Run) -> dict[str, str]:
    """Those that are on or have a value."""
    lists = {name: value if isinstance(value, list | dict) else [value] for name, value in run.asked.items()}
    return {
        name: ", ".join(without_folders(str(one)) for one in lists[name])
        for name, value in run.asked.items()
        if (value or name == "seed") and name != "title"
    }


def method_paragraph(tables: Tables) -> str:
    """For a paper's methods section."""
    run, plan, naming = tables.run, tables.plan, tables.naming
    version, columns = run.origin.versions.get("lightning-topics", ""), run.columns
    suggestions = [*naming.written.values(), *(one.written for one in naming.families.values())]
    written = sorted({one.model for one in suggestions if one and one.model})
    return sentences(
        f"We fitted {run.num_topics} topics to {len(tables.shares):,} documents"
        + f", in {len(tables.counted_passages):,} passages," * run.split
        + f" with lightning-topics {version} (seed {run.asked['seed']}), over a vocabulary of "
        f"{len(run.words.vocabulary):,} words and phrases.",
        _model(run)[0],
        _embeddings(run),
        run.codebook.names and f"The keywords of a codebook guided {len(run.codebook.names)} of the topics.",
        "No group, date or other column was an input of the model.",
        "A topic's share is its mean over the documents"
        + (f", weighted by {columns.weight}." if columns.weight else ", each counting once."),
        run.asked["refits"] and _steadiness(tables),
        (plan.design.terms or plan.groups is not None)
        and "Differences between groups were estimated by least squares, with Bell and McCaffrey's (2002) "
        + "robust standard errors"
        + f", clustered on {columns.cluster}," * (plan.clusters is not None)
        + " and Holm's (1979) correction over the topics.",
        "The intervals allow for the sampling of documents, and take the topics and their tags as given.",
        tables.coded
        and not tables.coded.not_random
        and f"People coded a random {tables.coded.sample.coded.sum():,} documents. The categories' "
        "shares are a classifier's predictions, corrected by its held-out errors on that sample "
        "(Angelopoulos et al., 2023; Egami et al., 2023), so their intervals also cover its mistakes.",
        run.origin.updates and "Some documents were added later, with the earlier topics held fixed.",
        _tone(tables),
        by_hand(tables),
        written and f"Some names were written by a language model ({', '.join(written)}).",
    )


def references(tables: Tables) -> list[str]:
    """The works that `method_paragraph` cites."""
    compared = bool(tables.plan.design.terms) or tables.plan.groups is not None
    corrected = tables.coded is not None and not tables.coded.not_random
    return sorted(
        [*_model(tables.run)[1], *[_BELL, _HOLM] * compared, *[_PPI, _DSL] * corrected], key=str.casefold
    )


def _steadiness(tables: Tables) -> str:
    run, shown = tables.run, tables.topics.query("not hidden").dropna(subset="stability")
    by_texts = run.refits.stability.reindex(columns=["overlap"])["overlap"].notna().any()
    steady = (shown["stability"] >= stability.STEADY).sum()
    capped = " (of 50,000 of them)" * (run.tags.vectors is not None and len(tables.shares) > 50_000)
    shared = ", and with one newly trained encoder for all of them" * run.refits.one_encoder
    times = "once more" if run.asked["refits"] == 1 else f"{run.asked['refits']} more times"
    return (
        f"To test the topics, we fitted the model {times}, with a new seed and a random "
        f"{stability.SAMPLE_FRACTION:.0%} of the documents{capped}{shared}; "
        f"{steady} of the {len(shown)} topics "
        f"tested came back in at least {stability.STEADY:.0%} of those fits, with a cosine of "
        f"{stability.RETURNS_AT} or more between the roots of their words' relevance"
        + f" and a Jaccard overlap of over {stability.SAME_TEXTS} between their texts" * bool(by_texts)
        + "."
    )


def _model(run: Run) -> tuple[str, list[str]]:
    """What fitted the topics, and the works to cite for it."""
    own, vectors = run.topics.own_model, run.tags.vectors
    if vectors is None:  # the run is older than the present model
        return _AUTOENCODER, [_NGUYEN]
    cut = (_BY_CLAUSE if run.topics.by_clause else _BY_SUBJECT) * (run.split and not run.tags.passage_words)
    # Format 3 did not record the model, but any other's vectors are the roots of its proportions.
    if own or (not run.ways.records_own_model and (vectors >= 0).all()):
        return f"The topic model was one that we supplied{f' ({own})' * bool(own)}.{cut}", []
    return _CONTRASTIVE + (_CENTRES if run.topics.by_clause else _MIXTURE) + cut, [_NGUYEN, _OORD]


def _tone(tables: Tables) -> str:
    run, name = tables.run, tables.run.columns.outcome
    if not run.has_tone:
        return ""
    source = (
        f"the pretrained classifier {run.tones.model['name']}"
        if run.tones.model
        else f"a regression of {name} on the texts' passages, fitted in {FOLDS} folds so that no "
        f"text's tone saw its own {name}"
    )
    drivers = (
        f" We regressed {name} on every topic's praise and complaints at once, with robust standard errors "
        "and Holm's correction. Mistakes in tone or topic tend to shrink these differences."
    )
    sides = f"from −1 to 1, by {source}. From ±{NEUTRAL} on, it counts as praise or as a complaint."
    return f"Each passage has a tone {sides}" + drivers * bool(name)


def _embeddings(run: Run) -> str:
    if run.asked["embeddings"] not in (None, NO_EMBEDDINGS):
        return f"The model also read sentence embeddings ({settings_of(run)['embeddings']})."
    return "The model also read vectors that we supplied." * (run.tags.embeddings is not None)


_CONTRASTIVE = (
    "The model, ContrastiveClusters, takes its contrastive training from Nguyen and Luu (2021), and is not "
    "their autoencoder. It encodes a text's words, weighted by tf-idf, with word vectors that are trained by "
    "a symmetric InfoNCE loss (van den Oord, Li and Vinyals, 2018) to match two random halves of the text. "
)
_MIXTURE = (
    "The texts' vectors are averaged with their nearest neighbours and clustered by k-means, and a mixture "
    "of multinomials refines the clusters into topics of unequal sizes."
)
_CENTRES = (
    "Here those texts were clauses. Their vectors were clustered by k-means, and each clause went to the "
    "nearest centre, or to no topic if it was far from all."
)
_BY_CLAUSE = (
    " A passage is a run of clauses on one topic, and a document's shares are the mean of its passages', "
    "weighted by their words."
)
_AUTOENCODER = "That version's default model is the contrastive autoencoder of Nguyen and Luu (2021)."
_BY_SUBJECT = (
    " Each text was cut into passages where its subject changes, and its shares are the mean of its "
    "passages', weighted by their words."
)
_OORD = (
    "van den Oord, A., Li, Y. and Vinyals, O. (2018). Representation learning with contrastive predictive "
    "coding. arXiv:1807.03748."
)
_BELL = (
    "Bell, R. M. and McCaffrey, D. F. (2002). Bias reduction in standard errors for linear regression with "
    "multi-stage samples. Survey Methodology 28(2), 169–181."
)
_DSL = (
    "Egami, N., Hinck, M., Stewart, B. M. and Wei, H. (2023). Using imperfect surrogates for downstream "
    "inference. NeurIPS 36."
)
_PPI = (
    "Angelopoulos, A. N., Bates, S., Fannjiang, C., Jordan, M. I. and Zrnic, T. (2023). Prediction-powered "
    "inference. Science 382(6671), 669–674."
)
_HOLM = (
    "Holm, S. (1979). A simple sequentially rejective multiple test procedure. Scandinavian Journal of "
    "Statistics 6(2), 65–70."
)
_NGUYEN = "Nguyen, T. and Luu, A. T. (2021). Contrastive learning for neural topic model. NeurIPS 34."
