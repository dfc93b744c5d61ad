import pytest

from derivations import check

MODEL = (
    r"Let $y = X\beta + \varepsilon$ with $\varepsilon \sim N(0, \sigma^2 I)$, where $X$ is $n \times p$ of rank $p$."
)


@pytest.fixture
def checked():
    """The findings on a text, which follows the statement of the linear model."""
    return lambda text, model=MODEL: check(text=f"{model}\n\n{text}")


@pytest.fixture
def last(checked):
    return lambda *texts: checked(*texts)[-1]


@pytest.fixture
def write(tmp_path):
    def write(name, text):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return path

    return write
