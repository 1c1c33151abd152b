"""The corpora and the analogy questions. Importing this module loads no numerical library."""

from compgen_utils.datasets.fetching import DataFile

TEXT8 = DataFile(
    "text/text8.zip",
    "https://mattmahoney.net/dc/text8.zip",
    "a6640522afe85d1963ad56c05b0ede0a0c000dddc9671758a6cc09b7a38e5232",
    31_344_016,
)
QUESTIONS = DataFile(
    "analogy/questions-words.txt",
    "https://raw.githubusercontent.com/tmikolov/word2vec/"
    "20c129af10659f7c50e86e3be406df663beff438/questions-words.txt",
    "8c29b3332afc46f3fb8be04cb5297bf96f39aa7131272dff57869b4485b22a36",
    603_955,
)
# What the recorded studies read: text of text8's size and kind, which is not published.
WIKIPEDIA = DataFile(
    "text/enwiki_100mb.txt", "", "ea627c6704bb84be2e4e8359e6c1e4f586f403fc9a230491d51f3f0dbf3f54cb"
)

DATA_SETS = {"text8": (TEXT8,), "analogies": (QUESTIONS,), "wikipedia-100mb": (WIKIPEDIA,)}
