"""Marcus's even/odd task, and the models of section 2 of Mitchell et al. (2018)."""

from compgen_utils.even_odd.models import MODELS, Model, Trained, train
from compgen_utils.even_odd.tasks import CHALLENGES, Task, digits, number, withhold

__all__ = [
    "CHALLENGES",
    "MODELS",
    "Model",
    "Task",
    "Trained",
    "digits",
    "number",
    "train",
    "withhold",
]
