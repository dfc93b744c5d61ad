"""Every twin and every law, gathered from the modules that define them."""

from tests.twins import choosing, econometrics, fitting, generalising, groups, plotting, simulations
from tests.twins.registry import Law, Twin

MODULES = (fitting, generalising, econometrics, groups, choosing, plotting)
ALL_TWINS = [value for module in MODULES for value in vars(module).values() if type(value) is Twin]
LAWS = [value for value in vars(simulations).values() if type(value) is Law]

#: The first twin of each theorem that has one.
TWINS = {twin.theorem: twin for twin in reversed(ALL_TWINS)}
