"""Every twin and every law, gathered from the modules that define them."""

from tests.twins import choosing, fitting, groups, plotting, simulations
from tests.twins.registry import Law, Twin

ALL_TWINS = [v for module in (fitting, groups, choosing, plotting) for v in vars(module).values() if type(v) is Twin]
LAWS = [value for value in vars(simulations).values() if type(value) is Law]

#: The first twin of each theorem that has one.
TWINS = {twin.theorem: twin for twin in reversed(ALL_TWINS)}
