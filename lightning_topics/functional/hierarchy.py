"""Neural NCPD's forward pass and loss, for a batch of starts, from Gram matrices alone."""

from collections.abc import Sequence

import torch
from torch import Tensor

from lightning_topics.functional.nnls import nnls_gram
from lightning_topics.functional.tensors import DataTensor, product


def gram_matrices(flat: Sequence[Tensor], loadings: Sequence[Tensor]) -> tuple[Tensor, Tensor]:
    """A¹ᵀA¹ (modes, starts, r₁, r₁) and A¹ᵀX (modes, starts, r₁, r).

    `flat` holds each mode's X (size, r), and `loadings` its A¹ (starts, size, r₁).
    """
    grams = torch.stack([loading.mT @ loading for loading in loadings])
    crosses = torch.stack([loading.mT @ factor for loading, factor in zip(loadings, flat, strict=True)])
    return grams, crosses


def nnls_chain(gram: Tensor, cross: Tensor, links: Sequence[Tensor]) -> list[Tensor]:
    """Sˡ = argmin over S ≥ 0 of ‖Sˡ⁻¹ − AˡS‖ for l = 1, 2, …, where `links` holds A², A³, …"""
    weights = [nnls_gram(gram, cross)]
    for link in links:
        weights.append(nnls_gram(link.mT @ link, link.mT @ weights[-1]))
    return weights


def link_products(links: Sequence[Tensor]) -> list[Tensor]:
    """A², A²A³, …: each later level's loadings as combinations of A¹'s columns."""
    products = list(links[:1])
    for link in links[1:]:
        products.append(products[-1] @ link)
    return products


def squared_errors(tensor: DataTensor, loadings: Sequence[Tensor], gram: Tensor, mixing: Tensor) -> Tensor:
    """‖X − ⟦A₁C₁ˡ, …, AₘCₘˡ⟧‖² / ‖X‖² as (starts, levels), from C (modes, starts, levels, r₁, r)."""
    levels = mixing.shape[2]
    inner = tensor.inner(loadings, mixing.transpose(2, 3).flatten(3).unbind()).unflatten(1, (levels, -1))
    squared_norm = product((mixing.mT @ gram.unsqueeze(2) @ mixing).unbind()).sum((-2, -1))
    return 1 + (squared_norm - 2 * inner.sum(-1)) / tensor.squared_norm


def volume(gram: Tensor) -> Tensor:
    """log det(cosines + 0.1 I) of the columns with this Gram matrix (…, k, k): small for a narrow cone."""
    scale = gram.diagonal(dim1=-2, dim2=-1).clamp_min(1e-12).rsqrt().unsqueeze(-1)
    identity = torch.eye(gram.shape[-1], dtype=gram.dtype, device=gram.device)
    lower = torch.linalg.cholesky_ex(gram * scale * scale.mT + 0.1 * identity).L
    return 2 * lower.diagonal(dim1=-2, dim2=-1).log().sum(-1)
