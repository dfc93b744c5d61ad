"""All that regproof understands of a page's words, in four tables.

`LEADS` say what the next formula is for, `MOODS` colour a sentence, `TRAITS` describe a symbol, and `ROLES` say what
it is. Each entry lists patterns, any of which may match. They see lower-case words, in which a formula is ``$...$``
in its usual spelling, and ``@`` is the symbol that is being described.
"""

LEADS = {
    "define": [
        r"let(?!'s| us (?!call))|put|denot\w+|writ(?:e|ing)(?! out)|notation|introduc\w+",
        r"defin(?:e[sd]?|ing)|(?<!by )(?<!the )definition",
    ],
    "where": [r"where|with|here"],
    "assume": [r"assum\w+|suppos\w+|given(?! (?:by|as|in))|impos\w+|subject to|s\.t|requir\w+"],
    "such": [r"such that|satisf\w+"],  # an assumption if the formula is short, and else a result
    "if": [
        r"if|iff|when(?:ever)?|under|provided|unless|case|for(?= *$)",
        r"hypothes[ie]s|null|\$H_[01aA]\$|test(?:s|ing)?(?! stat)|versus|vs",
    ],
    "solve": [
        r"set(?:ting)?|solv(?:e|ing)|equat(?:e|ing)",
        r"(?:order|optimality) conditions?|f\.?o\.?c|constraints?|restrictions?",
    ],
    "result": [
        r"then|so|thus|hence|therefore|implies|follows|recall",
        r"gives?|yields?|becomes?|get|obtain|have|shown?|prove[nd]?",
    ],
}

MOODS = {
    # The text does not vouch for the formula, or not exactly.
    "disowned": [
        r"mistake\w*|wrong\w*|incorrect\w*|false\w*|erroneous\w*|fallac\w+|typo|misconception|pitfall|invalid",
        r"tempt\w+|naive\w*|might (?:think|expect|guess|hope)|would (?:be|have|give|get|need|mean)",
        r"(?:common|the|an|spot|find) error(?= is| in| here|[:.])|contradict\w+|disprove|whether|cannot|fails?",
        r"(?:not|\w+n't|never|no longer) (?:\w+ ){0,2}(?:true|hold|valid|correct|right|equal|the case|follow|exist)",
        r"(?:not|\w+n't|never|no longer) (?:\w+ ){0,2}(?:write|have|say|conclude|imply|mean|work)",
    ],
    "loose": [
        r"approx\w*|asymptot\w+|roughly|large[ -](?:samples?|\$[nN]\$)|in the limit|heuristic\w*|abus\w+",
        r"up to|proportional|ignor\w+|dropp?\w*|omitt?\w*|neglect\w*|absorb\w*|updat\w+|iterat\w+",
        r"(?:add|includ|remov|delet)\w* (?:\w+ ){1,2}(?:regressor|predictor|covariate|column|observation|row)s?",
    ],
    "recalled": [
        r"(?:have|has been|was|already|we) (?:\w+ )?(?:shown|showed|saw|seen|derived|proved|found)",
        r"recall|remember|summar\w+|as before",
    ],
    "conditional": [r"if|when(?:ever)?|under|suppos\w+|assum\w+|provided|only|special|case|example|simplicity"],
    # Words that may stand for an assumption.
    "intercept": [r"intercept|constant (?:term|regressor)|(?:column|vector) of (?:all )?(?:ones|1'?s)|bias term"],
    "origin": [r"(?:no|without(?: an| the)?) (?:intercept|constant)|through the origin"],
    "centred": [
        r"(?:is|are|be|been|assum\w+|with|for) (?:\S+ ){0,2}?(?:(?:mean.)?cent(?:er|r)ed|demeaned|standardi[sz]ed)",
        r"cent(?:er|r)(?:e|ing)? (?:the|both|all|each|\$)|standard units|scaled",
        r"deviations? (?:form|from (?:the|their) (?:sample )?means?)",
        r"(?:have|has|to) (?:zero means?|means? (?:of )?(?:zero|0))",
    ],
    "orthogonal": [
        r"orthonormal|orthogonal (?:design|columns|regressors|predictors)",
        r"(?:columns|regressors|predictors)[^.]{0,30} (?:orthogonal|uncorrelated)",
    ],
    "null": [r"null|no (?:effect|difference|relationship)|means are (?:all )?(?:equal|the same)|equal means"],
    "normal": [r"normal(?:ly|ity)?(?! equation)|gaussian"],
    "binary": [r"binary|dummy|indicator|(?:0|zero) (?:or|and) (?:1|one)|\$0\$ (?:or|and) \$1\$"],
    "unit": [
        r"unit variance|variance (?:of |is |equal to )?(?:one|1)\b|standard (?:normal|gaussian) (?:errors|noise)",
        r"(?:errors|noise) (?:is|are) standard\w*",
    ],
    "balanced": [r"balanced|equal (?:\w+ )?sizes?|same (?:size|number)"],
    "qr": [r"\$?(?:qr|Q R)\$?[ -](?:decompos|factori)\w+"],
    "svd": [r"svd|singular[ -]value decompos\w+"],
    "spectral": [r"(?:spectral|eigen(?:value)?)[ -]?decompos\w+"],
    # The page has left the linear model with fixed regressors and one variance.
    "exotic": [
        r"logistic|logit|probit|poisson|binary|lasso|posterior|prior|random[ -]effects?|mixed|panel|two-way|dummy",
        r"instrument\w*|endogen\w+|misspecifi\w+|omitted|measurement error",
        r"heterosc?k?edastic\w*|autocorrelat\w+|serial\w*",
        r"generali[sz]ed inverse|rank[ -]deficient|singular matrix|multivariate (?:regression|linear)|multiple outputs",
    ],
}

_M = r"\$([^$]+)\$"
_OF = rf" of (?:the |all )?(?:[\w-]+ ){{0,2}}{_M}(?: and {_M})?"
TRAITS = {
    "matrix": [
        r"\$(?:\\mathbb\{R\}\^\{)?([^$]+?) \\times ([^$]+?)\}?\$",
        rf"{_M}[ -]by[ -]{_M}|{_M} rows and {_M} (?:\w+ )*columns",
    ],
    "vector": [
        rf"{_M}[ -](?:dimensional (?:\w+ )?)?vector|(?:length|dimension|size) {_M}",
        rf"(?:vector of|holds) (?:the )?{_M} \w+|\$\\mathbb\{{R\}}\^\{{?([^$]+?)\}}?\$",
    ],
    "scalar": [r"^(?:\w+ )?(?:@ (?:is |be )?(?:an? |any )?)?(?:\w+ )?(?:scalar|number)s?\b(?! of)|\$\\mathbb\{R\}\$"],
    "rank": [rf"rank (?:is )?{_M}"],
    "full rank": [r"full[ -](?:column[ -]|row[ -])?rank|independent (?:columns|rows)|invertible|non-?singular"],
    "definite": [r"positive[ -]definite"],
    "semidefinite": [r"positive[ -]semi-?definite|non-?negative[ -]definite"],
    "symmetric": [r"(?<![-\w])symmetric|diagonal matri|(?:is|are|be) diagonal"],
    "idempotent": [r"idempotent"],
    "projection": [r"project(?:ion|or)"],
    "orthonormal": [r"orthogonal (?:\$[^$]+\$ )?matri|orthonormal|@ (?:is|are) orthogonal(?! to| proj)"],
    "random": [r"(?<!non-)(?<!non)random (?:\S+ )?(?:vector|variable|matri)"],
    "draws": [r"\bi\.?i\.?d\b|independent(?:ly)?(?: and identically| draws| with)|random sample"],
    "fixed": [r"constant|fixed|non-?random|deterministic|non-?stochastic"],
    "mean": [rf"(?:with|has|have) (?:mean|expectation|expected value)(?: vector)? (?:{_M}|(zero|0))"],
    "variance": [rf"(?:with|has|have|and) (?:common |constant )?(?:variance-)?(?:co)?variance(?: matrix)? {_M}"],
    # It has some property that no given states.
    "special": [
        r"triangular|diagonal matri|(?:is|are|be) diagonal|permutation|selection|cholesky|root|cent(?:er|r)ing",
        r"eigen\w+|singular va|basis|unit (?:vector|length|norm)|orthogonal to|perpendicular",
        r"in the (?:\w+ )?(?:space|span)|indicator|weights? matri|contrast|unbiased",
        r"matrix (?:whose|that|which|of (?:all )?(?:ones|zeros|1))",
    ],
}

# These count only next to the symbol: "the hat matrix @", or "@ is the hat matrix".
ROLES = {
    "ones": [r"vector of (?:all |\$[^$]+\$ )?(?:ones|1'?s)|all-ones"],
    "estimate": [r"(?:least[ -]squares?|ols) (?:\w+ )?(?:estimat|solution|coeff)|minimi[sz]er"],
    "residuals": [r"(?:the|of|ols|squares) residuals?(?: vector)?(?! sum| var| mean| stand| deg| mak)\b"],
    "hat matrix": [r"hat matrix|project\w+ (?:matrix )?onto the (?:column|span|range)[\w ]+\$X\$"],
    "residual maker": [r"residual[ -](?:maker|forming)|annihilator"],
    "rss": [r"(?:residual|error) sums? of squares|sum of (?:the )?squared (?:residuals|errors)"],
    "tss": [r"total sums? of squares"],
    "ess": [r"(?:explained|regression|model|treatment) sums? of squares"],
    "mean of": [rf"(?:the|be|is) (?:mean|expectation|expected value)(?: vector)?(?: @)?{_OF}"],
    "covariance of": [rf"covariance matrix(?: @)?{_OF}"],
}
