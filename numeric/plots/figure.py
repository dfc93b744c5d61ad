"""The one module that needs Matplotlib in order to be imported."""

from io import BytesIO

from matplotlib.figure import Figure


class Plot(Figure):
    """A figure that a notebook shows by itself. pyplot does not hold it, so it needs no screen and no closing."""

    def _repr_png_(self) -> bytes:
        image = BytesIO()
        self.savefig(image, format="png")
        return image.getvalue()
