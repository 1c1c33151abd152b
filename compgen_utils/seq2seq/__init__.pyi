from .attention.model import Seq2Seq as Seq2Seq
from .attention.scores import attend as attend
from .recursive.induction import readings as readings
from .recursive.rules import Rule as Rule
from .recursive.rules import match as match
