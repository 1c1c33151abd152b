"""Every old path, name and default. Paths are relative to `compgen_utils`."""

from typing import Any


def _into(old: str, new: str, names: str) -> dict[str, str]:
    return {f"{old}.{name}".lstrip("."): f"{new}.{name}" for name in names.split()}


# An old module, and the modules in which its names are looked for, in order.
MODULES = {
    **_into("", "io", "colab errors files progress"),
    **_into("", "compute", "isolation machine simd"),
    "cli.run_commands": "cli.score_commands",
    "data": "datasets.fetching",
    "nli.downloads": "datasets.nli",
    "scan.layouts": "",
    "scan.predictions": "",
    "scan.official": "datasets.scan",
    "word2vec.downloads": "datasets.text",
    "seq2seq": "seq2seq.families seq2seq.settings",
    "seq2seq.attention": "seq2seq.attention.scores",
    "seq2seq.config": "seq2seq.settings seq2seq.families",
    "seq2seq.engines": "seq2seq.backends",
    "seq2seq.fertility": "seq2seq.systematic.fertility",
    **_into("seq2seq", "seq2seq.attention", "fused model torch_engine"),
    **_into("seq2seq.fused", "seq2seq.attention.fused", "attend cell decoder encoder engine"),
    **_into("seq2seq.fused", "seq2seq.attention.fused", "entry lanes layout products"),
    **_into("seq2seq", "seq2seq.recursive", "induction rules"),
    "seq2seq.module_engine": "seq2seq.custom.checks",
    "seq2seq.peer": "benchmarks.peer",
    "seq2seq.regularised": "",
    "seq2seq.rules_engine": "seq2seq.recursive.engine",
    "seq2seq.streams": "seq2seq.systematic.model",
    "seq2seq.streams_engine": "seq2seq.systematic.engine",
    "seq2seq.symmetry": "seq2seq.word_classes",
    "seq2seq.weights": "seq2seq.attention.weights",
    "seeds": "runs.sweeps runs.summary",
    **_into("seeds", "analysis", "breakdown ensembles pool regret statistics"),
    **_into("seeds", "runs", "scoring stopping store summary sweeps training workers"),
    "seeds.answer_criteria": "selection.on_answers seq2seq.word_classes",
    "seeds.criteria": "selection.on_weights",
    "seeds.run": "runs.run runs.identity",
    "seeds.selection": "selection.choice",
    "seeds.substitutions": "seq2seq.word_classes",
    "recorded": "",
    **_into("recorded", "studies", "even_odd records"),
    **_into("recorded", "studies.scan", "paper tasks votes"),
    "recorded.bench_cbow": "benchmarks.cbow",
    "recorded.bench_scan": "benchmarks.scan",
    "recorded.cbow": "studies.cbow.training",
    "recorded.cbow_results": "studies.cbow.results",
    "recorded.cbow_studies": "studies.cbow.conditions",
    "recorded.claims": "claims.ledger claims.rule",
    **_into("recorded.claims", "claims", "cbow even_odd kliegl_xu nli rule"),
    "recorded.data_sets": "datasets.catalogue",
    "recorded.nli": "studies.nli.training",
    "recorded.nli_results": "studies.nli.results",
    "recorded.reading": "studies.scan.results",
    "recorded.reproduce": "studies.scan.training",
    "recorded.selection": "studies.selection.training",
    "recorded.selection_results": "studies.selection.results",
    "recorded.studies": "studies.scan.conditions",
}

# A name that changed, or that needs an adapter to be called as it was.
NAMES = {
    **_into("scan.layouts", "released.tables", "cells rows"),
    "scan.layouts.unquoted": "io.tables.unquoted",
    **_into("scan.predictions", "released.tables", "Predictions Tokens read_predictions"),
    "seq2seq.Config": "released.models.Config",
    "seq2seq.MODELS": "seq2seq.attention.settings.MODELS",
    "seq2seq.config.Config": "released.models.Config",
    "seq2seq.config.MODELS": "seq2seq.attention.settings.MODELS",
    "seq2seq.engines.Engine": "seq2seq.engines.Network",
    "seq2seq.regularised.EVERY": "seq2seq.settings.ADJUST_EVERY",
    "seq2seq.rules_engine.RulesEngine": "released.models.RulesEngine",
    "seeds.criteria.Criteria": "selection.on_weights.Probes",
    **_into("seeds.selection", "released.selection", "CRITERIA Criterion from_answers"),
    "recorded.cbow.reproduce": "released.studies.reproduce_cbow",
    "recorded.even_odd.STUDIES": "released.studies.EVEN_ODD",
    "recorded.even_odd.Study": "studies.even_odd.Quantities",
    "recorded.even_odd.read": "studies.even_odd.recorded_quantities",
    "recorded.even_odd.reproduce": "released.studies.reproduce_even_odd",
    "recorded.nli.STUDIES": "released.studies.NLI",
    "recorded.nli.reproduce": "released.studies.reproduce_nli",
    "recorded.records.check_same": "released.studies.check_same",
    **_into("recorded.records", "studies.scan.results", "curves finals"),
    **_into("recorded.records", "released.studies", "missing whole"),
    "recorded.reproduce.Reproduction": "released.studies.Reproduction",
    "recorded.selection.STUDIES": "released.studies.SELECTION",
    "recorded.selection.rehearse": "released.studies.rehearse",
    "recorded.selection.reproduce": "released.studies.reproduce_selection",
}

_UNUSED: dict[str, Any] = {
    **{"units": 768, "layers": 2, "encoder": "bi", "pass_hidden_state": False, "dropout": 0.5},
    **{"attending_layer": "top", "scaled": True, "normed": False, "teacher_forcing": True},
    **{"learning_rate": 1e-3, "embedding_rate": 1e-3, "init_scale": 0.1, "clip": 5.0},
    **{"warmup": 0, "anneal": 0.0, "final_rate": 1.0, "weight_decay": 0.0, "averaging": 0.0},
    **{"noise": 0.0, "role_cost": 0.0, "symmetry": False, "fertility": False},
    **{"init_seed": None, "dropout_seed": None},
    **{"score": None, "pointer": False, "directions": 2, "encoder_depth": 1},
}


def unused_settings(model: str | None) -> dict[str, Any]:
    """The values that a model had for other families' settings, when all shared one class."""
    if model == "systematic":
        return _UNUSED | {"layers": 1, "dropout": 0.0, "init_scale": 0.49}
    return _UNUSED


def corrected_settings(preset: str) -> dict[str, Any]:
    """Defaults of the first release that have been corrected. Its runs go on with them."""
    if preset == "paper":
        return {"teacher_forcing": True, "partial_batches": False}
    return {"init_scale": {"smoke": 0.693, "quick": 0.49, "book": 0.346}.get(preset, 0.1)}
