"""Says in plain words what a group was learned from."""

from ..data.features.recipe import Recipe
from ..data.names import counted
from ..grouping.sources import Sources, sources_of
from .state import CurrentVersion

_LIKENESS = "how alike they are overall"
_PHRASES = {
    "neighbours": _LIKENESS,
    "regions": _LIKENESS,
    "features": _LIKENESS,
    "columns": _LIKENESS,
    "cluster": "the suggested cluster that they lie in",
    "words": "their words",
    "name's words": "the group's wording",
    "name's meaning": "the group's wording",
    "name's rows": "the group's wording",
    "keywords": "its keywords",
}


def learned_from(current: CurrentVersion, cluster: int) -> str:
    if current.version.method != "guided":
        return f"The network of {current.version.method} draws this cluster."
    if (sources := sources_of(current.clustering).get(cluster)) is None:
        return "Linkwise suggests this cluster, by how alike its rows are and by any pairs."
    start = "Learned from the cluster's typical rows."
    if not sources.views and not sources.examples:
        return f"Learned from the codebook alone.{_telling(sources, current.data.recipe)}"
    if sources.examples:
        start = f"Learned from {counted(sources.examples, 'row')} that answers have placed in it."
    phrases = dict.fromkeys(_PHRASES[view] for view in sources.views) or [_LIKENESS]
    telling = _telling(sources, current.data.recipe)
    return f"{start} Other rows join it by {_listed([*phrases])}.{telling}"


def _telling(sources: Sources, recipe: Recipe) -> str:
    if sources.words:
        quoted = [f'"{word}"' for word in sources.words]
        return f" The words that speak most for it: {', '.join(quoted)}."
    if columns := _columns(sources.features, recipe):
        return f" The columns that best tell your groups apart: {', '.join(columns)}."
    return ""


def _columns(features: list[int], recipe: Recipe) -> list[str]:
    """A single vector's values have no names to give."""
    if len(recipe.steps) == 1:
        return []
    owners = [step.column for step in recipe.steps for _ in range(step.width)]
    return [*dict.fromkeys(owners[each] for each in features)]


def _listed(phrases: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(phrases[:-1]), phrases[-1]]))
