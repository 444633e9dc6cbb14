import pytest
from toy_clips import sliding_bars

from sktwmhi import GammaImportance, InputError, compare
from sktwmhi.comparison.methods import QUICK, SLOW, gather_methods, named_method, networks_of


def test_every_quick_method_runs_and_says_what_it_started_from():
    methods = {name: m.estimator for name, m in gather_methods(None).items()}
    for estimator in methods.values():
        for network in networks_of(estimator):
            network.set_params(weights="random", layer="pool1", size=32, max_epochs=10)
    methods["auto-twmhi-vgg"].set_params(autoimportancesearch__step=20)
    table = compare(*sliding_bars(12), methods, cv=2)
    assert set(table.index) == set(QUICK)
    assert table["weights"].to_dict() == {n: "random" if "vgg" in n else "none" for n in QUICK}
    assert (table.loc[["motion", "mhi-vgg", "dynamic-vgg", "bovw-lda"], "accuracy"] > 0.8).all()


def test_with_two_clips_a_label_the_methods_that_need_more_are_left_out_by_name():
    table = compare(*sliding_bars(4), ["motion", "bovw-lda", "auto-twmhi-vgg"])
    assert table.index.tolist() == ["motion"]
    assert table.attrs["notes"][0].startswith("Left out bovw-lda, auto-twmhi-vgg: ")
    with pytest.raises(InputError, match="Add more clips"):
        compare(*sliding_bars(4), "bovw-lda")


@pytest.mark.parametrize("name", SLOW)
def test_weights_and_device_reach_each_slow_methods_network(name):
    weights = {"vgg": "v.pth", "c3d": "c.pth", "vivit": "folder"}
    (network,) = networks_of(named_method(name, weights=weights, device="cpu").estimator)
    assert (network.weights, network.device) == (weights.get(name, "v.pth"), "cpu")
    assert (network.max_epochs == 100) == name.endswith("-full")


def test_the_papers_recipe_gets_templates_of_its_own_size():
    assert named_method("mhi-vgg-full").estimator[0].size == 224
    assert named_method("twmhi-vgg-full").estimator[0].size == 224
    assert named_method("gamma-search-vgg-full").estimator.size == 224


def test_the_heuristic_is_the_users_and_is_described():
    method = named_method("twmhi-vgg", importance=GammaImportance(8, 2.5))
    assert method.estimator[0].importance.alpha == 8
    assert "α = 8, θ = 2.5" in method.description
