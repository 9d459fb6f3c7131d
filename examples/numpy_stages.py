"""Logistic regression in NumPy, with a Monitor and a curve for each stage.

Usage: python numpy_stages.py LOGDIR
"""

import sys

import numpy as np

import tensorglass


def main(logdir: str) -> None:
    random = np.random.default_rng(0)
    features = random.normal(size=(3000, 20))
    labels = features @ random.normal(size=20) + random.normal(size=3000) > 0
    train_rows, test_rows = np.split(np.arange(3000), [2000])
    weights = np.zeros(20)

    with tensorglass.Monitor(logdir, scalars_every=10) as monitor:
        for step in range(1, 501):
            batch = random.choice(train_rows, 32)
            errors = 1 / (1 + np.exp(-features[batch] @ weights)) - labels[batch]
            weights -= 0.1 * features[batch].T @ errors / len(batch)
            monitor.step(step, tensors={"weights": weights}, scalars={"error": abs(errors).mean()})
            if step % 100 != 0:
                continue

            for name, rows in [("train-eval", train_rows), ("test", test_rows)]:
                with monitor.writer.stage(name, step) as stage:
                    for batch in np.array_split(rows, 10):
                        scores = 1 / (1 + np.exp(-features[batch] @ weights))
                        stage.mean("error", abs(scores - labels[batch]))
                        stage.accuracy("accuracy", labels[batch], scores)
                        stage.precision("precision", labels[batch], scores)
                        stage.recall("recall", labels[batch], scores)
                        stage.auc("auc", labels[batch], scores)


if __name__ == "__main__":
    main(sys.argv[1] if len(sys.argv) > 1 else "logs/numpy")
