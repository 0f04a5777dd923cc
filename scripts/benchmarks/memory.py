"""The peak memory of the networks on the study's longest and widest tables.

    python -m scripts.benchmarks.memory

A stack is at its largest in its first epoch, so the schedules are cut short.
"""

from tempfile import TemporaryDirectory

from scripts.benchmarks.interfaces import ours, usage

GRID = "seed=[0,1,2,3,4,5,6,7,8,9]"
PAIR = "seed=[0,1] budget=50"
CASES = (
    ("sslae", "krkopt", f"{GRID} method.epochs=1"),
    ("sslae", "usps", f"{GRID} method.epochs=1"),
    ("vime_self", "dna", f"{GRID} method.epochs=1 method.pretraining_epochs=1"),
    ("vime_semi", "dna", f"{GRID} method.steps=2 method.pretraining_epochs=1"),
    ("tabnet", "usps", f"{GRID} method.epochs=1"),
    ("tabnet_self", "usps", f"{GRID} method.epochs=1 method.pretraining_epochs=1"),
    ("ft_transformer", "usps", f"{PAIR} method.epochs=1"),
    ("tab_transformer", "usps", f"{GRID} method.epochs=1"),
    ("tab_transformer", "splice", f"{PAIR} method.epochs=1"),
)


def main() -> None:
    for method, data, settings in CASES:
        with TemporaryDirectory() as folder:
            _, peak = usage(folder, ours(f"method={method} data={data} {settings}"))
        print(f"{method} on {data}: {peak:.2f} GB", flush=True)


if __name__ == "__main__":
    main()
