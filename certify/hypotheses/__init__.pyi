from .certificate import Certificate as Certificate
from .certificate import DualCertificate as DualCertificate
from .levels import Levels as Levels
from .search.dual import dual_certificate as dual_certificate
from .search.linear import linear_certificate as linear_certificate
