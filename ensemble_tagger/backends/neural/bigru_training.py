"""Training the bidirectional GRU. Importing this module imports torch."""

import math
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import PackedSequence, pack_sequence

from ensemble_tagger.engine.decode.recurrence import Recurrence
from ensemble_tagger.engine.features.extraction import Features
from ensemble_tagger.engine.jit import Floats
from ensemble_tagger.model.training import NO_TAG, TrainingSet
from ensemble_tagger.progress import track

_STEP_TOKENS = 250
_LEAST_STEPS = 20  # in an epoch; a small corpus takes smaller steps
_LONGEST_RUN = 100  # a longer sentence trains in parts
_ENOUGH_TOKENS = 1_000_000  # over all epochs
_FEATURE_RATE = 0.05
_NETWORK_RATE = 0.008

_turn = threading.Lock()


class Network(nn.Module):
    """All its randomness comes from `random`, since torch's own generator is shared by the whole process."""

    def __init__(self, rows: int, units: int, tags: int, random: np.random.Generator) -> None:
        super().__init__()
        self.vectors = nn.EmbeddingBag(rows, units, mode="sum", sparse=True, device="meta")
        self.gru = nn.GRU(units, units, bidirectional=True, device="meta")
        self.output = nn.Linear(3 * units, tags, device="meta")
        self.random = random
        self.device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        for weights in self.to_empty(device=self.device).parameters():
            bound = 0.01 if weights is self.vectors.weight else units**-0.5
            weights.data.copy_(torch.from_numpy(random.uniform(-bound, bound, weights.shape)))
        self.vectors.weight.data[0] = 0  # stands for the features that were not kept

    def forward(self, features: Features, runs: list[Tensor], dropout: float) -> tuple[Tensor, Tensor]:
        """The tokens of these runs, in the order that the GRU takes them, and their scores."""
        packed = pack_sequence(runs, enforce_sorted=False)
        types = features.ids[packed.data.numpy()]
        own = features.own_starts[types + 1] - features.own_starts[types]
        counts = own + features.context.shape[1]
        firsts = np.cumsum(counts) - counts
        place = np.arange(counts.sum()) - np.repeat(firsts, counts)  # among its token's features
        is_own = place < np.repeat(own, counts)
        rows = np.empty(len(place), np.int32)
        rows[is_own] = features.own[np.repeat(features.own_starts[types], own) + place[is_own]]
        rows[~is_own] = features.context[packed.data.numpy()].ravel()
        kept = (rows != 0) & (self.random.random(len(rows)) >= dropout)
        bags = rows[kept].astype(np.int64), (np.cumsum(kept) - kept)[firsts]
        words = self.vectors(*(torch.from_numpy(part).to(self.device) for part in bags)) / (1 - dropout)
        states = self.gru(PackedSequence(self._thinned(words, dropout), packed.batch_sizes))[0].data
        return packed.data, self.output(self._thinned(torch.cat([words, states], dim=1), dropout))

    def _thinned(self, units: Tensor, dropout: float) -> Tensor:
        kept = torch.from_numpy(self.random.random(units.shape, np.float32) >= dropout)
        return units * kept.to(self.device) / (1 - dropout)

    def arrays(self) -> tuple[Floats, Recurrence, Floats]:
        """The features' vectors, the GRU and the output layer."""
        learned = {name: weights.cpu().numpy() for name, weights in self.state_dict().items()}

        def layer(name: str) -> Floats:
            matrix = np.vstack([learned[name.format("weight")].T, learned[name.format("bias")]])
            return np.ascontiguousarray(matrix)

        gru = (
            np.stack([layer(f"gru.{{}}_{source}_l0{side}") for side in ("", "_reverse")])
            for source in ("ih", "hh")
        )
        return learned["vectors.weight"], Recurrence(*gru), layer("output.{}")


def train(
    features: Features, rows: int, data: TrainingSet, units: int, epochs: int, dropout: float, seed: int
) -> Network:
    random = np.random.default_rng(seed)
    network = Network(rows, units, data.tag_count, random)
    runs = [
        torch.from_numpy(run)
        for sentence in data.batch.by_sentence(np.arange(len(data.batch)))
        for run in np.split(sentence, range(_LONGEST_RUN, len(sentence), _LONGEST_RUN))
        if (data.gold[run] != NO_TAG).any()
    ]
    lengths = np.array([len(run) for run in runs])
    epochs = min(epochs, max(3, _ENOUGH_TOKENS // lengths.sum()))
    steps = min(len(runs), max(_LEAST_STEPS, math.ceil(lengths.sum() / _STEP_TOKENS)))
    gold = torch.tensor(data.gold, dtype=torch.int64, device=network.device)
    optimisers = (
        torch.optim.Adagrad(network.vectors.parameters(), _FEATURE_RATE, initial_accumulator_value=0.1),
        torch.optim.Adam([*network.gru.parameters(), *network.output.parameters()], _NETWORK_RATE),
    )
    slowing = torch.optim.lr_scheduler.LinearLR(optimisers[1], 1.0, 0.02, epochs * steps)
    unchecked = torch.sparse.check_sparse_tensor_invariants(False)  # type: ignore[no-untyped-call]
    with _one_thread(), torch.enable_grad(), unchecked:
        for _ in track(range(epochs), "Training the GRU", epochs):
            # A step costs as much as its longest run, so runs of about one length go together.
            groups = np.array_split(np.argsort(lengths * random.lognormal(0, 0.3, len(runs))), steps)
            for step in random.permutation(steps):
                tokens, scores = network(features, [runs[number] for number in groups[step]], dropout)
                network.zero_grad()
                loss = nn.functional.cross_entropy(scores, gold[tokens], ignore_index=NO_TAG, reduction="sum")
                torch.autograd.backward(loss)
                for optimiser in optimisers:
                    optimiser.step()
                slowing.step()
    return network


@contextmanager
def _one_thread() -> Iterator[None]:
    """Matrices this small only wait for more threads, and their sums would depend on how many there are."""
    with _turn:
        threads = torch.get_num_threads()
        torch.set_num_threads(1)
        try:
            yield
        finally:
            torch.set_num_threads(threads)
