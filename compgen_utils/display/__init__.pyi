from . import commands as commands
from . import even_odd_controls as even_odd_controls
from . import explorers as explorers
from . import plots as plots
from . import results as results
from . import style as style
from . import word_vector_controls as word_vector_controls
from .chapter import diagram as diagram
