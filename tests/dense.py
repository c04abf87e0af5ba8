"""A plain dense transcription of ContrastiveNTM's equations: the oracle for the sparse step.

It shares no maths with the package. It takes the model's parameters, its settings and one draw of noise.
"""

import torch
import torch.nn.functional as F
from torch.distributions import Normal, kl_divergence

from lightning_topics import TfIdfInput


def dense_terms(model, x, noise, share=0.0):
    """The batch's mean loss terms, and z, z⁺ and z⁻, from (documents, words) counts x."""
    settings, encoder, decoder = model.hparams, model.encoder, model.decoder
    eps, topics = settings["batch_norm_eps"], model.num_topics

    def heads(counts):
        if isinstance(model.encoder_input, TfIdfInput):
            counts = model.encoder_input.norm * F.normalize(torch.log1p(counts) * encoder.idf, dim=1)
        return (F.softplus(counts @ encoder.embedding) * noise.hidden) @ encoder.heads.T

    def posterior(outputs):
        normalised = (outputs - anchor.mean(0)) / torch.sqrt(
            anchor.var(0, correction=0) + eps
        ) + encoder.shift
        mean, deviation = normalised[:, :topics], torch.exp(normalised[:, topics:] / 2)
        return mean, deviation, torch.softmax((mean + deviation * noise.normal) * noise.sample, 1)

    anchor = heads(x)
    mean, deviation, z = posterior(anchor)
    eta = z @ decoder.weight + decoder.background
    probs = torch.softmax(eta, 1)
    if settings["decoder_batch_norm"]:
        normalised = F.batch_norm(eta, None, None, bias=decoder.shift, training=True, eps=eps)
        probs = share * torch.softmax(normalised, 1) + (1 - share) * probs

    alpha = settings["alpha"]
    prior = Normal(0.0, torch.tensor((1 - 2 / topics) / alpha + 1 / (topics * alpha), dtype=x.dtype).sqrt())
    target = torch.log2(1 + x) if settings["damp_counts"] else x
    terms = {
        "reconstruction": -(target * probs.log()).sum(1).mean(),
        "kl": kl_divergence(Normal(mean, deviation), prior).sum(1).mean(),
    }

    reconstructed = (x.sum(1, keepdim=True) * probs).detach()
    views = views_of(model, x, reconstructed)
    positive, negative = (posterior(heads(view))[2] for view in views)
    similarity = F.cosine_similarity if model.contrast.cosine else lambda a, b: (a * b).sum(1)
    pull, push = (
        torch.exp(similarity(z, view) / model.contrast.temperature) for view in (positive, negative)
    )
    terms["contrastive"] = -torch.log(pull / (pull + model.beta * push)).mean()

    loss = terms["reconstruction"] + terms["kl"] + settings["contrastive_weight"] * terms["contrastive"]
    return {"loss": loss, **terms}, (z, positive, negative)


def views_of(model, x, reconstructed):
    """x⁺ and x⁻, one document at a time."""
    positive, negative = x.clone(), x.clone()
    for row, counts in enumerate(x):
        present = counts.nonzero().flatten()
        ranked = present[torch.argsort(counts[present] * model.encoder.idf[present], stable=True)]
        k = min(model.sampler.k, len(ranked) // 2)
        lowest, highest = ranked[:k], ranked[len(ranked) - k :]
        positive[row, lowest] = reconstructed[row, lowest]
        negative[row, highest] = reconstructed[row, highest]
    return positive, negative


def dense_overlap(weights, background, leading=30):
    """The overlap penalty, one pair of topics at a time."""
    log_probs = weights + background - torch.logsumexp(weights + background, 1, keepdim=True).detach()
    relevance = log_probs.exp() * (log_probs - background)
    tops = relevance.topk(min(leading, weights.shape[1])).indices
    relevance = relevance.clamp_min(0)
    norms = [relevance[k, top].norm() for k, top in enumerate(tops)]
    cosines = [
        relevance[k, top] @ relevance[other, top] / (norms[k] * norms[other])
        for k, top in enumerate(tops)
        for other in range(len(tops))
        if other != k
    ]
    return torch.stack(cosines).square().sum() / len(tops)
