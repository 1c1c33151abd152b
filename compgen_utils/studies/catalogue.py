"""The list of studies, and running one by its name."""

from pkgutil import resolve_name

from compgen_utils.errors import InputError, unknown
from compgen_utils.seq2seq.settings import PRESETS
from compgen_utils.studies.cbow import conditions as cbow
from compgen_utils.studies.scan import conditions as scan
from compgen_utils.studies.study import Request, Rows, Study, record

# The module that holds each one's `STUDY`. It is named and not imported, as most need torch.
STUDIES = {
    **dict.fromkeys(scan.STUDIES, "scan.training"),
    **dict.fromkeys(("even-odd", "local-global"), "even_odd"),
    **dict.fromkeys(("snli", "snli-sizes"), "nli.training"),
    **dict.fromkeys(cbow.STUDIES, "cbow.training"),
    "selection": "selection.training",
    **dict.fromkeys(("noisy-streams", "meta-learning"), "notebooks"),
    **dict.fromkeys(("fine-tuning", "prompting", "reversal"), "notebooks"),
}


def study_named(name: str) -> Study:
    if name not in STUDIES:
        raise unknown("study", name, STUDIES)
    study: Study = resolve_name(f"{__package__}.{STUDIES[name]}:STUDY")
    return study


def reproduce(request: Request) -> Rows:
    """Finish the study in the request's folders, and return its main results."""
    study = study_named(request.study)
    if request.preset not in PRESETS:
        raise unknown("preset", request.preset, PRESETS)
    for option in ("scheduler", "regenerate"):
        if getattr(request, option) and option not in study.takes:
            raise InputError(f"--{option} is for the SCAN studies, not {request.study}")
    if request.device not in ("auto", "cpu") and "device" not in study.takes:
        raise InputError(f"{request.study} runs on the CPU alone, not on {request.device}")
    record(study.experiments(request), request)
    return study.summary(request)
