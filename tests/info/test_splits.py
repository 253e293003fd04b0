from pathlib import Path

import pandas as pd
import pytest
from scipy import stats

from sim import info
from sim.errors import UsageError

TABLE = pd.DataFrame({"side": ["l", "l", None, None], "label": [0, 1, 0, 1], "count": [10, 1, 2, 7]})


def test_counts_stand_for_repeated_rows_and_a_missing_value_is_a_branch():
    repeated = TABLE.loc[TABLE.index.repeat(TABLE["count"])]
    expected = pytest.approx({"side": 0.385335}, abs=1e-6)
    assert info.information_gain(TABLE, "label", counts="count", unit="bits").to_dict() == expected
    assert info.information_gain(repeated, "label", "side", unit="bits").to_dict() == expected


def test_the_titanic_gains_are_the_g_statistics():
    titanic = pd.read_csv(Path(__file__).parents[2] / "docs" / "titanic.csv")
    gains = info.information_gain(titanic, "Survived", counts="Freq")
    assert list(gains.index) == ["Sex", "Class", "Age"]
    for name, gain in gains.items():
        table = titanic.pivot_table("Freq", name, "Survived", "sum")
        g = stats.chi2_contingency(table, correction=False, lambda_="log-likelihood").statistic
        assert gain == pytest.approx(g / (2 * 2201))


def test_refusals():
    with pytest.raises(UsageError, match="Did you mean 'label'"):
        info.information_gain(TABLE, "lable")
    with pytest.raises(UsageError, match="none negative"):
        info.information_gain(TABLE.assign(count=-1), "label", counts="count")
    with pytest.raises(UsageError, match="no observations"):
        info.information_gain(TABLE[:0], "label")
