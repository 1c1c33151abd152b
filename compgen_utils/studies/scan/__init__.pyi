from . import conditions as conditions
from . import paper as paper
from . import tasks as tasks
