"""From the trained network to the ONNX file: which of its outputs make the encoding, and the terms read from that."""

import json
from pathlib import Path

import numpy as np
import onnx
import torch
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression
from torch import Tensor, nn

from calcmap.core.arrays import Array
from calcmap.core.encoder.calcnet import CalcNet
from encoder.bank import CLASSES, LEVELS, Bank
from encoder.network import HEADS, Network, by_head
from encoder.subjects import DISTRIBUTIONS, MORPHOLOGIES
from encoder.symmetry import SymmetricBlock

CREDITS = (
    "CalcNet, trained on simulated calcifications and on unlabelled film from CBIS-DDSM (Sawyer-Lee, Gimenez, Hoogi"
    " and Rubin; CC BY 3.0; doi:10.7937/K9/TCIA.2016.7O02S9CY), with DINOv2-small (Oquab et al., Meta AI; Apache 2.0)"
    " as its teacher."
)
# Each head's part in the distance between two encodings.
SHARES = {"teacher": 1.0, "identity": 1.0, "morphology": 0.7, "distribution": 0.3, "facts": 0.7}
_BATCH = 32


def parts_of(outputs: Tensor) -> list[Tensor]:
    """In the order of SHARES. Softened probabilities tell which terms come second, too."""
    heads = by_head(outputs)
    morphology, distribution = (heads["classes"] / 2).split([len(CLASSES) - len(DISTRIBUTIONS), len(DISTRIBUTIONS)], -1)
    identity = nn.functional.normalize(heads["identity"], dim=-1)
    return [heads["teacher"], identity, morphology.softmax(-1), distribution.softmax(-1), heads["facts"]]


class Encoder(nn.Module):
    def __init__(self, network: Network, mean: Array, basis: Array) -> None:
        super().__init__()
        self.network = network
        self.mean, self.basis = torch.from_numpy(mean).float(), torch.from_numpy(basis).float()

    def forward(self, planes: Tensor, pixel_mm: Tensor) -> Tensor:
        return (torch.cat(parts_of(self.network(planes, pixel_mm)), -1) - self.mean) @ self.basis


def export(network: Network, bank: Bank, file: Path) -> None:
    """The network has not been trained on this bank."""
    _fold(network.eval())
    parts = [part.numpy() for part in parts_of(outputs_on(network, bank))]
    joined = np.concatenate(parts, axis=-1)
    mean, basis = joined.mean(axis=(0, 1)), _basis(parts)
    example = (torch.zeros(1, *bank.shards[0].shape[2:]), torch.ones(1))
    names = {"input_names": ["planes", "pixel_mm"], "output_names": ["encoding"]}
    torch.onnx.export(Encoder(network, mean, basis).eval(), example, file, opset_version=17, dynamo=False, **names)
    model = onnx.load(file)
    model.doc_string = CREDITS
    onnx.helper.set_model_props(model, {"terms": json.dumps(_term_model((joined - mean) @ basis, bank))})
    onnx.save(model, file)


def outputs_on(network: Network, bank: Bank) -> Tensor:
    """(n_subjects, 3, n_outputs)"""
    outputs = []
    for subjects in np.array_split(np.arange(len(bank)), len(bank) // _BATCH):
        planes = torch.from_numpy(bank.planes(subjects)).flatten(0, 1) / LEVELS
        with torch.no_grad():
            outputs.append(network(planes, torch.from_numpy(bank.pixel_mm[subjects]).flatten()))
    return torch.cat(outputs).view(len(bank), 3, sum(HEADS.values()))


def _basis(parts: list[Array]) -> Array:
    """(n_outputs, width): the principal components of the parts, each of which weighs as SHARES says."""
    weights = [share / part.var(axis=(0, 1)).sum() ** 0.5 for part, share in zip(parts, SHARES.values(), strict=True)]
    scales = np.repeat(weights, [part.shape[-1] for part in parts])
    components = PCA(CalcNet.width, svd_solver="full").fit(np.concatenate(np.concatenate(parts, axis=-1)) * scales)
    return np.asarray(scales[:, None] * components.components_.T / components.explained_variance_.sum() ** 0.5)


def _fold(network: Network) -> None:
    """Put an ordinary convolution in each symmetric block's place."""
    for name, block in list(network.named_modules()):
        if isinstance(block, SymmetricBlock):
            kernels, biases = (each.detach().contiguous() for each in block.folded())
            plain = nn.Conv2d(kernels.shape[1], len(kernels), kernels.shape[2], block.stride, block.padding)
            plain.load_state_dict({"weight": kernels, "bias": biases})
            network.set_submodule(name, nn.Sequential(plain, nn.ReLU()))


def _term_model(encodings: Array, bank: Bank) -> dict[str, list[float]]:
    """Each term's weights and bias, from a logistic regression for each axis in which all its terms weigh alike."""
    model: dict[str, list[float]] = {}
    for axis in (MORPHOLOGIES, DISTRIBUTIONS):
        subjects, terms = np.nonzero(bank.classes[:, [CLASSES.index(term) for term in axis]])
        regression = LogisticRegression(C=1, class_weight="balanced", max_iter=1000)
        regression.fit(np.concatenate(encodings[subjects]), terms.repeat(3))
        table = np.column_stack([regression.coef_, regression.intercept_]).astype(float).round(5)
        model |= dict(zip(axis, table.tolist(), strict=True))
    return model
