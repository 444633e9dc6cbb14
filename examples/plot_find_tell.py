"""
Does this athlete give the shot away?
=====================================

:func:`~sktwmhi.find_tell` says whether the class can be read from the motion, when, how early and
where. This synthetic player moves the front leg differently around step 12, 0.23 s before the
impact.
"""

import matplotlib.pyplot as plt

from sktwmhi import find_tell, make_swings, plotting

data = make_swings(40, tell=12, limb="front leg", random_state=0)
tell = find_tell(data.clips, data.target, n_permutations=199)
print(tell.verdict.replace(". ", ".\n"))

# %%
# The curves and bars come from clips that took no part in fitting.
figure, axes = plt.subplots(2, 2, figsize=(11, 8), layout="constrained")
plotting.plot_whether(tell, axes[0, 0]).set_title("Is there a tell?")
plotting.plot_when(tell, axes[0, 1]).set_title("When?")
plotting.plot_heatmap(tell, axes[1, 0]).set_title("Where?")
plotting.plot_confounds(tell, axes[1, 1]).set_title("Could it be something else?")
figure.suptitle("A synthetic player with a planted tell")
plt.show()

# %%
# For a player with no tell, some moment still looks best. The permutation test allows for that.
data = make_swings(40, tell=None, random_state=0)
nothing = find_tell(data.clips, data.target, n_permutations=199)
print(f"Best moment: AUC {nothing.when.auc.max():.2f}, p = {nothing.p_value:.2f}")
print(nothing.verdict.replace(". ", ".\n"))
