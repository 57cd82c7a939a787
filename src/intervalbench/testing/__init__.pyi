from .checks import Trial as Trial
from .checks import parametrize_with_checks as parametrize_with_checks
from .coverage import assert_coverage as assert_coverage
from .lengths import assert_shorter as assert_shorter
