from .certificate import Certificate as Certificate
from .certificate import DualCertificate as DualCertificate
from .levels import Levels as Levels
from .masks import haar_sampling as haar_sampling
from .sampling import HaarSampling as HaarSampling
from .search.dual import dual_certificate as dual_certificate
from .search.linear import linear_certificate as linear_certificate
from .search.structured import structured_certificate as structured_certificate
