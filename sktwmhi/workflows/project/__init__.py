"""A project: one plain folder that holds the videos, their table and every result.

======================  ==================================================================
``videos/``             the videos that were added; any others in the folder count too
``repetitions.csv``     the table that ``split`` writes and ``analyze`` reads
``project.json``        what was chosen for the project and for each video
``results/``, ``map/``  what ``analyze`` and ``map`` write
``viewers/``            the answers of the test for viewers
``new-clips/``          a project of its own, for the clips that are tried on the results
======================  ==================================================================

A row of the table is either a *fact*, about which a person has decided something, or a *proposal*.
A fact belongs to a video's content and to one athlete's track, and only a person changes it. A
search replaces the proposals, and makes none where there is a fact. A row is *set aside* while its
video is left out or another athlete is picked. That follows from the choices, and is no edit.
"""
