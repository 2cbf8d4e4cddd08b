"""Train resources/encoder.onnx, the network that docs/encoder.md describes.

    python packaging/train_encoder.py DATA WORK

DATA holds the folders cbis-crops and cbis-native, each with a cases table. WORK takes the training pictures and a
checkpoint, from which a second run goes on. Install the `train` extra first.

The film comes from CBIS-DDSM (Sawyer-Lee, Gimenez, Hoogi and Rubin; CC BY 3.0), and the teacher is DINOv2-small
(Oquab et al., Meta AI; Apache 2.0), which is downloaded on the first run. No real label takes part.
"""

import argparse
from pathlib import Path

import numpy as np

from encoder.bank import Bank, draw_shard
from encoder.export import export
from encoder.films import normal_tissue, real_lesions
from encoder.losses import Targets
from encoder.trainer import Trainer

SHARDS = 66
UNSEEN_SHARDS = 8  # the encoding's basis and its terms are fitted on pictures that the network did not learn from
STEPS = 6000
STEPS_BETWEEN_SAVES = 100
OUTPUT = Path(__file__).parent.parent / "resources" / "encoder.onnx"


def drawn_shards(data: Path, work: Path, count: int) -> list[Path]:
    lesions, normal = real_lesions(data), normal_tissue()
    files = [work / f"{number:04}.npz" for number in range(count)]
    for number, file in enumerate(files):
        if not file.exists():
            draw_shard(work, number, lesions, normal)
            print(f"drew shard {number + 1} of {count}")
    return files


def train(trainer: Trainer, bank: Bank, steps: int) -> None:
    targets = Targets.of(bank)
    while (count := min(STEPS_BETWEEN_SAVES, steps - trainer.steps)) > 0:
        losses = [trainer.step(bank, targets, trainer.steps / steps) for _ in range(count)]
        trainer.save()
        means = (f"{name} {np.mean([each[name] for each in losses]):.3f}" for name in losses[0])
        print(f"step {trainer.steps}:", ", ".join(means))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--shards", type=int, default=SHARDS, help="of 500 lesions each")
    parser.add_argument("--steps", type=int, default=STEPS)
    parser.add_argument("--output", type=Path, default=OUTPUT)
    arguments = parser.parse_args()

    arguments.work.mkdir(parents=True, exist_ok=True)
    files = drawn_shards(arguments.data, arguments.work, UNSEEN_SHARDS + arguments.shards)
    trainer = Trainer(arguments.work / "checkpoint.pt")
    train(trainer, Bank.read(files[UNSEEN_SHARDS:]), arguments.steps)
    export(trainer.network, Bank.read(files[:UNSEEN_SHARDS]), arguments.output)


if __name__ == "__main__":
    main()
