from plotcheck.inputs.manuscript import Manuscript as Story  # noqa: F401
from plotcheck.inputs.manuscript import ManuscriptFile as Source  # noqa: F401
from plotcheck.inputs.manuscript import as_series, distinct_sources, in_sequence  # noqa: F401
