"""The commands of LaTeX, amsmath, mathtools, Beamer, KaTeX and MathJax that change only how a formula looks."""

from derivations.latex.spellings import commands
from derivations.latex.tokens import Gap

# How each takes its arguments, a letter for each: * a star, < an overlay and o a [...], all optional;
# d a length without braces; x an argument that is dropped; k one that is kept.
_SIGNATURES = {
    "": """displaystyle textstyle scriptstyle scriptscriptstyle limits nolimits displaylimits nonumber notag relax
        tiny Tiny scriptsize footnotesize small normalsize large Large LARGE huge Huge unboldmath normalfont
        allowbreak nobreak protect strut mathstrut xspace hline hdashline toprule midrule bottomrule centering
        qedhere qed QED square blacksquare Box checkmark ignorespaces negthinspace negmedspace negthickspace
        normalcolor smallskip medskip bigskip noindent leavevmode nonscript hfil ! / - @ [ ] ( )""",
    "o": "pause displaybreak linebreak nolinebreak pagebreak nopagebreak footnotemark",
    "*<": "onslide",
    "d": "kern mkern hskip mskip",
    "*x": "tag hspace vspace mspace",
    "<ox": """label color pagecolor phantom hphantom vphantom eqref ref cref Cref autoref cite footnote index note
        noalign cline require tikzmark leftroot uproot invisible marginnote annotation""",
    "oxx": "rule setlength addtolength setcounter",
    "xxx": "definecolor Rule Space",
    "<ok": """boxed fbox Aboxed ensuremath smash mathop mathrel mathbin mathord mathopen mathclose mathpunct mathinner
        mathclap mathllap mathrlap clap llap rlap cramped lefteqn shoveleft shoveright vcenter displaylines
        cancel bcancel xcancel sout bbox only uncover visible alert structure action hl mathnormal mathit
        smashoperator eqalign""",
    "<oxk": """textcolor mathcolor colorbox cancelto href class cssId style htmlClass htmlId htmlStyle htmlData
        tikzmarknode eqnmark eqnmarkbox scalebox raisebox hyperlink""",
    "oxxk": "fcolorbox resizebox",
    "xok": "enclose",
    "<kx": "alt mathtip texttip",
    "<xkx": "temporal",
    "kxxx": "mathchoice",
}
LOOKS = {name: signature for signature, names in _SIGNATURES.items() for name in commands(names)} | {"$": ""}

GAPS = dict.fromkeys(commands(", thinspace"), Gap.THIN)
GAPS |= dict.fromkeys(commands("; : > enspace enskip medspace thickspace space nobreakspace") | {"\\ "}, Gap.WIDE)
GAPS |= dict.fromkeys(commands("quad qquad hfill hspace"), Gap.QUAD)

_FONTS = {
    "bold": "mathbf boldsymbol bm pmb textbf symbf symbfit mathbfit bold",
    "bb": "mathbb mathbbm mathds Bbb",
    "cal": "mathcal mathscr",
    "frak": "mathfrak frak",
    "underline": "underline underbar utilde undertilde",
    "sf": "mathsf mathsfit",
    "rm": "mathrm mathtt mathup symrm",
    "operator": "operatorname operatornamewithlimits",
    "text": "text textrm textit textnormal textsf texttt textsc textup textsl textmd emph mbox hbox",
}
FONT_OF = {name: font for font, names in _FONTS.items() for name in commands(names)}
UPRIGHT = frozenset({"sf", "rm", "operator", "text"})  # in these, letters in a row are a word
SWITCHES = {r"\bf": "bold", r"\boldmath": "bold", r"\bfseries": "bold", r"\cal": "cal", r"\scr": "cal", r"\sf": "sf"}
SWITCHES |= {r"\rm": "rm", r"\tt": "rm", r"\it": "", r"\mit": ""}

# The side of its body on which a sized bracket stands, if the command tells.
SIZES = {r"\left": "l", r"\right": "r", r"\middle": "m", r"\mleft": "l", r"\mright": "r"}
SIZES |= {rf"\{size}{side}": side for size in ("big", "Big", "bigg", "Bigg") for side in ("", "l", "r", "m")}
BRACES = commands("underbrace overbrace underbracket overbracket")
