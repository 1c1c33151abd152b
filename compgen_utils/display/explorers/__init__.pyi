from .analogies import explore_analogies as explore_analogies
from .base import Explorer as Explorer
from .even_odd import explore_digits as explore_digits
from .kernels import explore_kernels as explore_kernels
from .seeds import explore_ensemble as explore_ensemble
from .seeds import explore_lottery as explore_lottery
from .seeds import explore_seeds as explore_seeds
from .selection import explore_selection as explore_selection
