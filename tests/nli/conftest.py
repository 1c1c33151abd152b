import pytest

from compgen_utils.nli.classifier import train
from compgen_utils.nli.config import configure
from compgen_utils.nli.synthetic import synthetic_corpus


@pytest.fixture(scope="session")
def corpus():
    return synthetic_corpus(1500)


@pytest.fixture(scope="session")
def trained(corpus):
    """DAM and S-DAM, big enough to learn the synthetic corpus."""
    settings = {"units": 32, "embedding": 32, "epochs": 5}
    return {
        model: train(corpus, configure("smoke", model, **settings), device="cpu")
        for model in ("dam", "s-dam")
    }
