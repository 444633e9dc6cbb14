from matplotlib.figure import Figure

from sktwmhi.plotting import plot_confusion


def test_counts_are_shaded_by_their_share_of_the_row():
    ax = plot_confusion([[30, 10], [1, 3]], ["a", "b"], normalize=False, ax=Figure().subplots())
    assert [text.get_text() for text in ax.texts] == ["30", "10", "1", "3"]
    assert ax.images[0].get_array().tolist() == [[0.75, 0.25], [0.25, 0.75]]
