from .corpus.corpus import Corpus as Corpus
from .ensemble.members import fit_together as fit_together
from .ensemble.stacking import StackingTagger as StackingTagger
from .ensemble.voting import VotingTagger as VotingTagger
from .errors import ConfigError as ConfigError
from .errors import DataError as DataError
from .errors import DataWarning as DataWarning
from .errors import EnsembleTaggerError as EnsembleTaggerError
from .errors import LanguageError as LanguageError
from .errors import ModelError as ModelError
from .progress import show_progress as show_progress
from .taggers.base import TaggedToken as TaggedToken
from .taggers.base import Tagger as Tagger
from .taggers.crf import CRFTagger as CRFTagger
from .taggers.hmm import HMMTagger as HMMTagger
from .taggers.maxent import MaxEntTagger as MaxEntTagger
from .taggers.mlp import MLPTagger as MLPTagger
from .taggers.model_file import load as load
from .taggers.ngram import NGramTagger as NGramTagger
from .taggers.registry import make_tagger as make_tagger
from .taggers.registry import register_tagger as register_tagger
from .taggers.simple import SimpleTagger as SimpleTagger
from .taggers.svm import SVMTagger as SVMTagger

__version__: str
from .language.language import Language as Language
from .language.registry import load_language as load_language
from .language.registry import register_language as register_language
