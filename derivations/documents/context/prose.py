"""All that regproof understands of a page's words: four tables.

`LEADS` say what the next formula is for, `MOODS` colour a sentence, `TRAITS` describe a symbol, and `ROLES` say what it is. The patterns are
matched against lower-case words, in which a formula is ``$...$`` in its usual spelling.
"""

LEADS = {
    "define": r"let|defin(?:e[sd]?|ing)|(?<!by )(?<!the )definition|denot\w+|writ(?:e|ing)(?! out)|put|notation|introduc\w+",
    "where": r"where|with|here",
    "assume": r"assum\w+|suppos\w+|given(?! (?:by|as|in))|impos\w+|such that|satisf\w+|subject to|s\.t|requir\w+|model",
    "if": r"if|iff|when(?:ever)?|under|provided|unless|case|hypothes[ie]s|null|\$H_[01aA]\$|test(?:s|ing)?|versus|vs|for(?= *$)",
    "solve": r"set(?:ting)?|solv(?:e|ing)|equat(?:e|ing)|(?:order|optimality) conditions?|f\.?o\.?c|constraints?|restrictions?",
    "result": r"then|so|thus|hence|therefore|gives?|yields?|get|obtain|shown?|prove[nd]?|implies|follows|becomes?|recall|have",
}

MOODS = {
    # The text does not vouch for the formula, or not exactly.
    "disowned": r"mistake\w*|wrong\w*|incorrect\w*|false\w*|erroneous\w*|fallac\w+|tempt\w+|naive\w*|typo|misconception"
    r"|(?:common|the|an|spot|find) error(?! term| var| vec| sum| dist| cov)\b(?= is| in| here|[:.])|contradict\w+|whether"
    r"|(?:not|n't|never|no longer) (?:\w+ ){0,2}(?:true|hold|valid|correct|right|equal|the case|follow|write|have|say"
    r"|conclude|imply|mean|work|exist)|cannot|fails?|invalid|might (?:think|expect|guess|hope)|would (?:be|have|give|get|need|mean)|disprove|pitfall",
    "loose": r"approx\w*|asymptot\w+|roughly|large(?: |-)(?:samples?|\$[nN]\$)|in the limit|up to|proportional|ignor\w+"
    r"|dropp?\w*|omitt?\w*|neglect\w*|abus\w+|heuristic\w*|updat\w+|iterat\w+",
    "recalled": r"(?:have|has been|was|already|we) (?:\w+ )?(?:shown|showed|saw|seen|derived|proved|found)|recall|remember"
    r"|summar\w+|as before",
    "conditional": r"if|when|whenever|under|suppos\w+|assum\w+|provided|special|case|example|instance|only|simplicity",
    # Words that may stand for an assumption.
    "intercept": r"intercept|constant (?:term|regressor)|(?:column|vector) of (?:all )?(?:ones|1s|1's)|bias term|is one",
    "origin": r"(?:no|without(?: an| the)?) (?:intercept|constant)|through the origin",
    "centred": r"(?:is|are|be|been|assum\w+|with|for) (?:\S+ ){0,2}?(?:(?:mean.)?cent(?:er|r)ed|demeaned|standardi[sz]ed)"
    r"|cent(?:er|r)(?:e|ing)? (?:the|both|all|each|\$)|deviations? form|standard units",
    "orthogonal": r"orthonormal|orthogonal (?:design|columns|regressors|predictors)|(?:columns|regressors|predictors)"
    r"[^.]{0,30} (?:orthogonal|uncorrelated)",
    "independent": r"independen\w+|uncorrelated|i\.?i\.?d",
    "null": r"null|no (?:effect|difference|relationship)|means are (?:all )?(?:equal|the same)|equal means",
    "normal": r"normal(?:ly|ity)?(?! equation)|gaussian",
    "balanced": r"balanced|equal (?:\w+ )?sizes?|same (?:size|number)",
    # The page has left the linear model with fixed regressors and one variance.
    "exotic": r"logistic|logit|probit|poisson|lasso|instrument\w*|endogen\w+|posterior|prior|random[ -]effects?|mixed"
    r"|heterosc?k?edastic\w*|autocorrelat\w+|serial\w*|misspecifi\w+|omitted|measurement error|two-way|panel|dummy"
    r"|binary|generali[sz]ed inverse|rank[ -]deficient|singular matrix|multivariate (?:regression|linear)|multiple outputs",
}

_M = r"\$([^$]+)\$"
_OF = r"(?: of (?:the |all )?(?:[\w-]+ ){0,2}" + _M + r"(?: and " + _M + ")?)"
TRAITS = {
    "matrix": r"\$(?:\\mathbb\{R\}\^\{)?([^$]+?) \\times ([^$]+?)\}?\$|"
    + rf"{_M}[ -]by[ -]{_M}|{_M} rows and {_M} (?:\w+ )*columns",
    "vector": rf"{_M}[ -](?:dimensional (?:\w+ )?)?vector|(?:length|dimension|size) {_M}|vector of (?:the )?{_M} \w+"
    r"|holds the " + _M + r"|\$\\mathbb\{R\}\^\{?([^$]+?)\}?\$",
    "scalar": r"^(?:\w+ )?(?:@ (?:is |be )?(?:an? |any )?)?(?:\w+ )?(?:scalar|number)s?\b(?! of)|\$\\mathbb\{R\}\$",
    "rank": rf"rank (?:is )?{_M}",
    "full rank": r"full[ -](?:column[ -]|row[ -])?rank|independent (?:columns|rows)|invertible|non-?singular",
    "definite": r"positive[ -]definite",
    "semidefinite": r"positive[ -]semi-?definite|non-?negative[ -]definite",
    "symmetric": r"(?<![-\w])symmetric",
    "diagonal": r"diagonal matri|(?:is|are|be) diagonal",
    "idempotent": r"idempotent",
    "projection": r"project(?:ion|or)",
    "orthonormal": r"orthogonal (?:\$[^$]+\$ )?matri|orthonormal|@ (?:is|are) orthogonal(?! to| proj)",
    "random": r"(?<!non-)(?<!non)random (?:\S+ )?(?:vector|variable|matri)",
    "fixed": r"constant|fixed|non-?random|deterministic|non-?stochastic",
    "mean": rf"(?:with|has|have) (?:mean|expectation|expected value)(?: vector)? (?:{_M}|(zero|0))",
    "variance": rf"(?:with|has|have|and) (?:common |constant )?(?:variance-)?(?:co)?variance(?: matrix)? {_M}",
    "special": r"triangular|diagonal matri|(?:is|are|be) diagonal|eigen\w+|singular va|permutation|unit (?:vector|length|norm)"
    r"|orthogonal to|perpendicular|in the (?:\w+ )?(?:space|span)|indicator|basis|root|weights? matri|contrast|unbiased"
    r"|selection|Cholesky|centring|centering|matrix (?:whose|that|which|of (?:all )?(?:ones|zeros|1))",
}

# What a name stands for. These count only next to it: "the hat matrix @", or "@ is the hat matrix".
ROLES = {
    "ones": r"vector of (?:all |\$[^$]+\$ )?(?:ones|1s|1's)|all-ones",
    "estimate": r"(?:least[ -]squares?|ols) (?:\w+ )?(?:estimat|solution|coeff)|minimi[sz]er",
    "residuals": r"(?:the|of|ols|squares) residuals?(?: vector)?(?! sum| var| mean| stand| deg| mak)\b",
    "hat matrix": r"hat matrix|project\w+ (?:matrix )?onto the (?:column|span|range)[\w ]+\$X\$",
    "residual maker": r"residual[ -](?:maker|forming)|annihilator",
    "rss": r"(?:residual|error) sums? of squares|sum of (?:the )?squared (?:residuals|errors)",
    "tss": r"total sums? of squares",
    "ess": r"(?:explained|regression|model|treatment) sums? of squares",
    "mean of": r"(?:the|be|is) (?:mean|expectation|expected value)(?: vector)?(?: @)?" + _OF,
    "covariance of": r"covariance matrix(?: @)?" + _OF,
}
