"""SNLI's and GloVe's files. Importing this module loads no numerical library."""

from compgen_utils.datasets.fetching import DataFile

SNLI = DataFile(
    "snli/snli_1.0.zip",
    "https://nlp.stanford.edu/projects/snli/snli_1.0.zip",
    "afb3d70a5af5d8de0d9d81e2637e0fb8c22d1235c2749d83125ca43dab0dbd3e",
    94_550_081,
)
GLOVE_6B = DataFile(
    "glove/glove.6B.zip",
    "https://nlp.stanford.edu/data/glove.6B.zip",
    "617afb2fe6cbd085c235baf7a465b96f4112bd7f7ccb2b2cbd649fed9cbcf2fb",
    862_182_613,
)
GLOVE_840B = DataFile(
    "glove/glove.840B.300d.zip",
    "https://nlp.stanford.edu/data/glove.840B.300d.zip",
    "c06db255e65095393609f19a4cfca20bf3a71e20cc53e892aafa490347e3849f",
    2_176_768_927,
)
# What the recorded study read. These are not published, so they have no address.
SNLI_SUBSET = (
    DataFile(
        "snli/snli_train_subset.jsonl",
        "",
        "9ac181fe6b2bd903ae0e4d94a2eb8b8c7aaa39d1759d339c9bd051fe96fbb3e4",
    ),
    DataFile(
        "snli/snli_1.0_dev.jsonl",
        "",
        "9c03faff70182ef086ebfeed2cffbabb5fcc6a84a8b3314decbbb5b01f07f4bf",
    ),
    DataFile(
        "snli/snli_1.0_test.jsonl",
        "",
        "1147550151ca8b16ddb31d8dc0e739a670a65f7c3e64aac5951eaeff103fb220",
    ),
)
GLOVE_SUBSET = DataFile(
    "glove/glove.6B.50d.subset.txt",
    "",
    "9166c12337b20a3380b0d149eb0850616083c5b52a201b209ec0d7fe8b261822",
)

DATA_SETS = {
    "snli": (SNLI,),
    "glove-6b": (GLOVE_6B,),
    "glove-840b": (GLOVE_840B,),
    "snli-subset": SNLI_SUBSET,
    "glove-subset": (GLOVE_SUBSET,),
}
