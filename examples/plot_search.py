"""
Can the importance be found from the clips?
===========================================

:class:`~sktwmhi.AutoImportanceSearch` cross-validates a TW-MHI for each moment, and makes k(t) from
the accuracies A(t). The paper probes with gammas, and the default with narrow windows. This
synthetic player's tell is at step 21.
"""

import matplotlib.pyplot as plt
import numpy as np
from sklearn.model_selection import train_test_split

from sktwmhi import AutoImportanceSearch, make_swings

data = make_swings(90, tell=21, random_state=0)
clips, new_clips, shots, new_shots = train_test_split(
    data.clips, data.target, test_size=30, stratify=data.target, random_state=0
)
searches = {
    "Gamma probes (the paper's)": AutoImportanceSearch(probe="gamma").fit(clips, shots),
    "Window probes (the default)": AutoImportanceSearch().fit(clips, shots),
}

# %%
# The paper takes A(t) itself as k(t), which leaves every moment bright. The default takes its
# excess over chance, and enlarges the template to the region where the shots differ.
steps = np.linspace(0, 40, 161)
figure, rows = plt.subplots(2, 3, figsize=(10, 5.6), layout="constrained")
for (left, middle, right), (name, search) in zip(rows, searches.items(), strict=True):
    left.plot(search.peaks_, search.scores_, "o-")
    left.axhline(search.chance_, color="grey", linestyle="--", label="Chance")
    left.set(title=name, ylabel="A(t)", ylim=(0.3, 1.03))
    middle.plot(steps, search.importance_(steps))
    middle.set(title="The importance found", ylabel="k(t)", ylim=(-0.03, 1.03))
    for ax in (left, middle):
        ax.axvline(21, color="tab:orange", zorder=0, label="Planted tell")
        ax.set(xlabel="Step", xlim=(-1, 41))
    right.imshow(search.transform(new_clips[:1])[0], cmap="gray", vmin=0, vmax=1)
    right.set(title="A new clip's TW-MHI", xticks=[], yticks=[])
rows[0, 0].legend(loc="upper left")
figure.suptitle("The automatic search on a synthetic player")
plt.show()

# %%
# A(t) chose k(t), so it can't also judge it. These scores come from other clips.
for name, search in searches.items():
    print(f"{name}: {search.score(new_clips, new_shots):.0%} of {len(new_clips)} new clips")
