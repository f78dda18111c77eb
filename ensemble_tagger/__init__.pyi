from .corpus.corpus import Corpus as Corpus
from .errors import ConfigError as ConfigError
from .errors import DataError as DataError
from .errors import DataWarning as DataWarning
from .errors import EnsembleTaggerError as EnsembleTaggerError
from .errors import LanguageError as LanguageError
from .errors import ModelError as ModelError
from .progress import show_progress as show_progress

__version__: str
from .language.language import Language as Language
from .language.registry import load_language as load_language
from .language.registry import register_language as register_language
