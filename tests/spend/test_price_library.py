"""What we rely on in genai-prices, whose version has no cap. `test_price_updates` covers its parser."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import genai_prices
import pytest
from genai_prices.data_snapshot import get_snapshot

from workbench.spend.price_library import ask_installed
from workbench.spend.price_names import PriceListEntry
from workbench.spend.tariffs import tariff_of

LOOK_UP = """
import sys
from workbench.spend.tariffs import list_tariff
print(round(list_tariff("anthropic", "claude-haiku-4-5", "").periods[0][0].rates[0][0] * 1e6, 6), *sys.modules)
import genai_prices
usage = genai_prices.Usage(input_tokens=1_000_000)
assert genai_prices.calc_price(usage, "claude-haiku-4-5").total_price == 1 and genai_prices.UpdatePrices().url
assert genai_prices.types.pydantic.BaseModel
"""


def look_up(*folders):
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([*map(str, folders), *sys.path])}
    rate, *loaded = subprocess.check_output([sys.executable, "-c", LOOK_UP], env=environment, text=True).split()
    return float(rate), set(loaded)


def test_a_lookup_loads_no_client_or_parser_and_leaves_the_library_whole():
    rate, loaded = look_up()
    assert (rate, loaded & {"genai_prices", "httpx2", "pydantic"}) == (1, set())


@pytest.mark.parametrize(
    "addition",
    [
        "class Later(pydantic.BaseModel): ...",
        "pydantic.TypeAdapter(int).validate_python(1)",
        "later = pydantic.Field(default=1)",
        "from pydantic.fields import FieldInfo; import genai_prices.update_prices; pydantic.VERSION",
    ],
)
def test_a_release_that_needs_more_is_imported_whole(tmp_path, addition):
    later = shutil.copytree(Path(genai_prices.__file__).parent, tmp_path / "site/genai_prices")
    with (later / "types.py").open("a", encoding="utf-8") as types:
        types.write(f"\n{addition}\n")
    rate, loaded = look_up(later.parent)
    assert (rate, "genai_prices" in loaded) == (1, True)


def test_every_listed_model_is_matched_and_priced_as_by_the_library_itself():
    def tariffs(snapshot):
        entries = (
            PriceListEntry(provider.find_model(model.id) or model)
            for provider in snapshot.providers
            for model in provider.models
        )
        return [tariff_of(entry, "service_tier=priority") for entry in entries]

    ours = ask_installed(tariffs)
    assert ours == tariffs(get_snapshot())
    assert sum(tariff.periods[-1][0] is not None for tariff in ours) > 2000


def test_every_kind_of_condition_in_the_list_is_one_that_we_lay_out():
    models = [model for provider in get_snapshot().providers for model in provider.models]
    prices = [price for model in models if isinstance(model.prices, list) for price in model.prices]
    prices += [variant for model in models for variant in model.price_variants or ()]
    kinds = {tuple(vars(price.constraint)) for price in prices if price.constraint}
    assert kinds == {("start_date",), ("start_time", "end_time")}
