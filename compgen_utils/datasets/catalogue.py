"""Every data set that a study reads, apart from SCAN, by the name that `compgen data` uses."""

from compgen_utils.datasets import nli
from compgen_utils.datasets import text as word2vec

DATA_SETS = nli.DATA_SETS | word2vec.DATA_SETS
