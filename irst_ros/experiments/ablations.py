"""The paper's ablations (its Tables 7 to 9 and Figure 8), each with an equal short training."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from irst_ros.experiments import comparisons
from irst_ros.files import read_yaml
from irst_ros.settings import Settings
from irst_ros.training.recipe import Recipe

VARIANTS = Path(__file__).with_name("ablations.yaml")


@dataclass(frozen=True)
class Variant:
    name: str
    recipe: Recipe

    @property
    def file_name(self) -> str:
        """Variants that train alike share their weights."""
        training = self.recipe.model_dump_json(exclude={"detector": {"refine_alignment"}})
        return f"ablation-{hashlib.sha256(training.encode()).hexdigest()[:10]}.safetensors"


def read_variants(steps: int | None = None) -> list[Variant]:
    content = read_yaml(VARIANTS)
    base = content["base"] | ({"steps": steps} if steps else {})
    variants = []
    for name, changes in content["variants"].items():
        merged = {k: base[k] | v if isinstance(v, dict) else v for k, v in changes.items()}
        variants.append(Variant(name, Recipe.model_validate(base | merged)))
    return variants


def score(variant: Variant, weights: Path, sequences: list[Path]) -> comparisons.Row:
    settings = Settings(detector=variant.recipe.detector).updated(
        comparisons.DETECTOR_ALONE | {"detector.weights": str(weights)}
    )
    method = comparisons.pipeline_method(settings)
    outcomes = [comparisons.outcomes_of(method, path) for path in sequences]
    row = {"variant": variant.name}
    for radius in comparisons.RADII:
        pooled = [by_radius[radius] for by_radius in outcomes]
        rates = comparisons.rates(pooled, at_best_threshold=True)
        row[f"F1 within {radius:g} px"] = rates["F1"]
    return row
