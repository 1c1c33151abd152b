from . import conditions as conditions
from . import results as results
