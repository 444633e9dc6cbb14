"""A project: one plain folder that holds the videos, their table and every result.

======================  ==================================================================
``videos/``             the videos that were added; any others in the folder count too
``repetitions.csv``     the table that ``split`` writes and ``analyze`` reads
``project.json``        what was chosen for the project and for each video
``results/``, ``map/``  what ``analyze`` and ``map`` write
``new-clips/``          a project of its own, for the clips that are tried on the results
======================  ==================================================================
"""
