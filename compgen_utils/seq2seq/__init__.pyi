from .attention.model import Seq2Seq as Seq2Seq
from .attention.model import attend as attend
from .recursive.induction import Rule as Rule
from .recursive.induction import match as match
from .recursive.induction import readings as readings
