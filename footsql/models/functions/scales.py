"""What a model's link means for the arithmetic on its response."""

import math
from typing import Literal, NamedTuple

from footsql.models.store.model import Model
from footsql.stats.families import Binomial, Family, Poisson


class Scale(NamedTuple):
    response: Literal["continuous", "proportion", "count", "unknown"]
    family: Family  # whose canonical link this is
    lowest: float = -math.inf  # of the response
    highest: float = math.inf
    ratio: str | None = None  # what exp(coefficient) is called, where terms multiply

    @property
    def weights_are_trials(self) -> bool:
        """Whether a row with a weight of 10 is a share of 10 trials, as in R's binomial `glm`."""
        return self.response == "proportion"

    @property
    def is_discrete(self) -> bool:
        return self.response in ("proportion", "count")


_BY_LINK = {
    "identity": Scale("continuous", Family()),
    "logit": Scale("proportion", Binomial(), lowest=0, highest=1, ratio="odds ratio"),
    "log": Scale("count", Poisson(), lowest=0, ratio="rate ratio"),
}
_UNKNOWN = Scale("unknown", Family())


def scale_of(model: Model) -> Scale:
    return _BY_LINK.get(model.link or "", _UNKNOWN)
