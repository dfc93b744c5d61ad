"""What TeX's commands draw: the character of each symbol, and the class that decides the space round it."""

import unicodedata
from functools import cache
from typing import Literal

from derivations.terms.labels import GREEK

Kind = Literal["ord", "op", "bin", "rel", "open", "close", "punct", "space"]


def pairs(listing: str) -> dict[str, str]:
    """Read words such as ``le,leq=≤`` as a table from commands to characters."""
    entries = (entry.partition("=") for entry in listing.split())
    return {"\\" + name: value for names, _, value in entries for name in names.split(",")}


def commands(names: str) -> frozenset[str]:
    return frozenset("\\" + name for name in names.split())


_NAMED: dict[Kind, str] = {
    "ord": "epsilon=ϵ phi=ϕ varphi=φ vartheta=ϑ varrho=ϱ varsigma=ς varpi=ϖ varkappa=ϰ omicron=ο partial=∂ nabla=∇"
    " infty=∞ top,intercal=⊤ bot=⊥ forall=∀ exists=∃ neg,lnot=¬ emptyset,varnothing=∅ prime=′ Re=ℜ Im=ℑ aleph=ℵ"
    " hbar=ℏ imath=ı jmath=ȷ angle=∠ triangle=△ square,Box,qed,qedsymbol=□ blacksquare=■ blacktriangleright=▶"
    " checkmark=✓ surd=√"
    " vert=| |,Vert=‖ backslash=\\ vdots=⋮ ddots=⋱ dag=† degree=° %=% $=$ #=# &=& _=_ R,Reals=ℝ N=ℕ Z=ℤ E=𝔼",
    "op": "sum=∑ prod=∏ coprod=∐ bigcup=⋃ bigcap=⋂ bigoplus=⨁ bigotimes=⨂ bigvee=⋁ bigwedge=⋀ int=∫ iint=∬ iiint=∭"
    " oint=∮",
    "bin": "pm=± mp=∓ times=× cdot,centerdot=⋅ ast=∗ star=⋆ div=÷ circ=∘ bullet=∙ otimes=⊗ oplus=⊕ ominus=⊖ odot=⊙"
    " oslash=⊘ cup=∪ cap=∩ setminus,smallsetminus=∖ wedge,land=∧ vee,lor=∨ dagger=† ddagger=‡ diamond=⋄ bmod,mod=mod",
    "rel": "le,leq=≤ ge,geq=≥ leqslant=⩽ geqslant=⩾ leqq=≦ geqq=≧ lt=< gt=> ne,neq=≠ equiv=≡ sim,thicksim=∼ nsim=≁"
    " simeq=≃ approx,thickapprox=≈ cong=≅ asymp=≍ propto=∝ doteq=≐ triangleq=≜ coloneqq,coloneq=≔ eqqcolon=≕ ll=≪"
    " gg=≫ lesssim=≲ gtrsim=≳ succ=≻ prec=≺ succeq=⪰ preceq=⪯ succcurlyeq=≽ preccurlyeq=≼ in=∈ notin=∉ ni=∋"
    " subset=⊂ supset=⊃ subseteq=⊆ supseteq=⊇ subsetneq=⊊ perp=⟂ indep,Perp=⫫ mid=∣ nmid=∤ parallel=∥ models=⊨"
    " vdash=⊢ to,rightarrow=→ gets,leftarrow=← leftrightarrow=↔ mapsto=↦ longmapsto=⟼ Rightarrow=⇒ Leftarrow=⇐"
    " Leftrightarrow=⇔ longrightarrow=⟶ longleftarrow=⟵ longleftrightarrow=⟷ implies,Longrightarrow=⟹"
    " impliedby,Longleftarrow=⟸ iff,Longleftrightarrow=⟺ leadsto,rightsquigarrow=⇝ uparrow=↑ downarrow=↓"
    " Uparrow=⇑ Downarrow=⇓ Updownarrow=⇕ nearrow=↗ searrow=↘ therefore=∴ because=∵",
    "open": "{,lbrace={ lbrack=[ lparen=( langle=⟨ lfloor=⌊ lceil=⌈ lvert=| lVert=‖",
    "close": "},rbrace=} rbrack=] rparen=) rangle=⟩ rfloor=⌋ rceil=⌉ rvert=| rVert=‖",
    "punct": "colon=: dots,ldots,dotsc,dotso,hdots=… cdots,dotsb,dotsm=⋯",
}
SYMBOLS: dict[str, tuple[Kind, str]] = {"\\" + name: ("ord", letter) for name, letter in GREEK.items()}
SYMBOLS |= {name: (kind, sign) for kind, listing in _NAMED.items() for name, sign in pairs(listing).items()}
SYMBOLS |= {sign: (kind, sign) for kind, sign in SYMBOLS.values() if not sign.isascii()}
_TYPED: dict[Kind, str] = {"bin": "+−·", "rel": "=<>:", "open": "([", "close": ")]!?", "punct": ",;"}
SYMBOLS |= {sign: (kind, sign) for kind, signs in _TYPED.items() for sign in signs}
SYMBOLS |= {"-": ("bin", "−"), "*": ("bin", "∗"), "%*%": ("bin", "%*%"), "‖": ("ord", "‖")}

WITH_LIMITS = commands("lim limsup liminf plim min max sup inf argmin argmax det gcd Pr")
FUNCTIONS = WITH_LIMITS | commands(
    "log ln lg exp sin cos tan cot sec csc sinh cosh tanh arcsin arccos arctan arg dim ker deg"
    " Var var Cov cov Corr tr Tr trace rank diag"
)
ACCENTS = pairs("hat=ˆ bar=¯ tilde=˜ dot=˙ ddot=¨ check=ˇ breve=˘ acute=´ grave=` mathring=˚ vec=\u20d7")
COMBINING = dict(zip("\u0302\u0304\u0303\u0307\u0308", "ˆ¯˜˙¨", strict=True))
WIDE_ACCENTS = pairs("widehat=\u0302 widetilde=\u0303 widecheck=\u030c overrightarrow=→ overleftarrow=←")
BRACES = {r"\overbrace": ("mover", "⏞"), r"\underbrace": ("munder", "⏟")}
ARROWS = pairs("xrightarrow=→ xleftarrow=← xRightarrow=⇒ xlongequal== xLeftrightarrow=⇔")
RULED = pairs("overline=overline underline=underline boxed=boxed cancel,bcancel,xcancel=cancel")
CLASSES: dict[str, Kind] = {r"\mathop": "op", r"\mathrel": "rel", r"\mathbin": "bin", r"\mathord": "ord"}
CLASSES |= {r"\mathopen": "open", r"\mathclose": "close", r"\mathpunct": "punct", r"\mathinner": "ord"}
SIZES = {
    rf"\{name}{side}": (height, side)
    for name, height in (("big", 1.2), ("Big", 1.8), ("bigg", 2.4), ("Bigg", 3.0))
    for side in ("", "l", "r", "m")
}
SPACES = {r"\,": 0.17, r"\:": 0.22, r"\>": 0.22, r"\;": 0.28, "\\ ": 0.33, "\\\n": 0.33, "~": 0.33, r"\!": -0.17}
SPACES |= {
    r"\space": 0.33,
    r"\thinspace": 0.17,
    r"\enspace": 0.5,
    r"\quad": 1,
    r"\qquad": 2,
    r"\hfill": 1,
    r"\eqno": 2,
    "\xa0": 0.33,
}
FONTS = pairs(
    "mathbf,bold,symbfup=BOLD boldsymbol,bm,pmb,symbf,mathbfit=BOLD_ITALIC mathit=ITALIC mathcal,mathscr=SCRIPT"
    " mathbb,mathbbm,mathds,Bbb=DOUBLE-STRUCK mathfrak=FRAKTUR mathsf=SANS-SERIF mathtt=MONOSPACE mathrm,mathup=ROMAN"
    " mathnormal="
)
FONT_SWITCHES = pairs("bf=BOLD rm=ROMAN it=ITALIC cal=SCRIPT sf=SANS-SERIF tt=MONOSPACE boldmath=BOLD_ITALIC")
TEXTS = pairs(
    "text,textrm,textnormal,textup,textsf,textsc,mbox,hbox,fbox,intertext,shortintertext,ref,eqref="
    " textbf=bold textit,emph,textsl=italic texttt=mono"
)
SILENT = commands(
    "displaystyle textstyle scriptstyle scriptscriptstyle nonumber notag pause hline allowbreak nobreak relax strut"
    " mathstrut small footnotesize scriptsize tiny normalsize large Large LARGE huge Huge qedhere ensuremath alert"
    " smash mathclap mathllap mathrlap lefteqn uncover onslide visible displaybreak unboldmath / ( ) [ ]"
) | {" ", "$"}
SILENT_WITH_ARGUMENT = commands("label color textcolor colorbox vspace vphantom hphantom cline class cssId style href")
FENCES = {"pmatrix": "()", "bmatrix": "[]", "Bmatrix": "{}", "vmatrix": "||", "Vmatrix": "‖‖", "cases": "{"}
FENCES |= {"dcases": "{", "psmallmatrix": "()", "bsmallmatrix": "[]"}


@cache
def styled(letter: str, font: str) -> str:
    """A letter in one of Unicode's mathematical alphabets, which is how MathML Core sets fonts."""
    words = unicodedata.name(letter, "").replace("LUNATE ", "").split()
    name = " ".join(word for word in words if word not in ("LATIN", "GREEK", "LETTER"))
    style = font.replace("_", " ")
    older = style.replace("FRAKTUR", "BLACK-LETTER")  # letters such as ℝ had their places before the alphabets
    for candidate in (f"MATHEMATICAL {style} {name}", f"{older} {name}", f"MATHEMATICAL {style.split()[0]} {name}"):
        try:
            return unicodedata.lookup(candidate)
        except KeyError:
            continue
    return letter
