"""What an experiment can run and vary, what it is asked to do, and what it is done on."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

TITLES: Mapping[str, str] = {
    "kmeans": "k-means",
    "km-cst": "KM-cst",
    "ae-km": "AE+KM",
    "ae-km-cst": "AE+KM-cst",
    "dec": "DEC",
    "idec": "IDEC",
    "sdec": "SDEC",
    "scdec": "SC-DEC",
    "guided": "guided",
}
METHODS = tuple(TITLES)
SELF_TRAINED = ("dec", "idec", "sdec", "scdec")
ON_AUTOENCODER = ("ae-km", "ae-km-cst", *SELF_TRAINED)
USING_ANSWERS = ("km-cst", "ae-km-cst", "sdec", "scdec", "guided")

MOST_PAIRS = 200_000
MOST_EPOCHS = 1000
USUAL_BATCH = 256


@dataclass(frozen=True)
class Setting:
    title: str
    methods: tuple[str, ...]  # those that it has an effect on
    usual_method: str
    lowest: float
    highest: float
    whole: bool = False


SETTINGS: Mapping[str, Setting] = {
    "lambda": Setting("λ", ("sdec",), "sdec", 0, 1e6),
    "gamma": Setting("\N{GREEK SMALL LETTER GAMMA}", ("scdec",), "scdec", -1e6, 1e6),
    "m": Setting("m", ("scdec",), "scdec", 1, 10),
    "pairs": Setting("Number of pairs", USING_ANSWERS, "sdec", 0, MOST_PAIRS, whole=True),
    "batch": Setting("Batch size", SELF_TRAINED, "scdec", 1, 8192, whole=True),
    "epochs": Setting("Pretraining epochs", ON_AUTOENCODER, "scdec", 1, MOST_EPOCHS, whole=True),
}


ExperimentKind = Literal["compare", "sweep", "tune", "demo"]
# Values by the names in `SETTINGS`. One that is absent is the experiment's, or the method's own.
Variation = Mapping[str, float]

USUAL_STEPS = 384
USUAL_DEMO_ANSWERS = 50


@dataclass(frozen=True)
class Design:
    """`checking.completed` fills in what is left empty."""

    kind: ExperimentKind
    methods: tuple[str, ...] = ()
    seeds: int = 1
    simulated: int | None = None  # how many answers; None takes the user's
    wrong: float = 0.0
    epochs: int | None = None
    steps: int = USUAL_STEPS
    setting: str | None = None
    values: tuple[float, ...] = ()
    watched: bool = False  # a demo then takes its time, and draws its maps


@dataclass(frozen=True)
class Basis:
    """The project as it was when the experiment began."""

    data: str
    features_id: str
    rows: int
    features: int
    labelled: int  # rows with a true label
    clusters: int | None
    method: str
    seed: int
    device: str
    answers: int  # those that say same or different, and that no fix has overruled
    fixes: int  # only a demo uses them
    last_event: int
    assignments: int = 0  # as `fixes`. Known labels do not count, since they are pairs too.


@dataclass(frozen=True)
class Run:
    """One method with one seed. In a demo, one refinement."""

    method: str
    seed: int
    variation: Variation
    scores: Mapping[str, float] = field(default_factory=dict)  # none if the training diverged
    seconds: float = 0.0
    training: list[dict[str, float]] = field(default_factory=list)

    def is_of(self, method: str, seed: int, variation: Variation) -> bool:
        return (self.method, self.seed, self.variation) == (method, seed, variation)


def learns_from_labels(design: Design, basis: Basis, method: str) -> bool:
    """Whether the true labels shape a run: through simulated answers, or as the tuner's score."""
    is_simulated = design.simulated is not None and method in USING_ANSWERS
    return is_simulated or (design.kind == "tune" and basis.labelled > 0)


def seeds_of(design: Design, basis: Basis) -> list[int]:
    """The project's own comes first, and only its results can be adopted."""
    return [(basis.seed + later) % 2**32 for later in range(design.seeds)]


def pairs_of(design: Design, basis: Basis) -> int:
    return basis.answers if design.simulated is None else design.simulated
