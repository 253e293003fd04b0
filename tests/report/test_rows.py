import math

import pandas as pd

from sim.report import rows


def test_a_value_can_be_chosen_by_the_digits_that_a_label_shows():
    frame = pd.DataFrame({"eps": [0.1, 0.31622776601683794, math.nan]})
    (kept,) = rows.keep([frame], {"eps": 0.3162}, ["eps"])
    assert kept.index.tolist() == [1, 2]
