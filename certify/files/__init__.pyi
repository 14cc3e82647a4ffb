from .read import list_variables as list_variables
from .read import read_array as read_array
from .read import read_image as read_image
from .read import read_variables as read_variables
from .write import check_writable as check_writable
from .write import write_array as write_array
from .write import write_variables as write_variables
