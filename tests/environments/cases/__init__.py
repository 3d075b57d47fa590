"""Every case of the corpus."""

from cases import healthy, libraries, metadata, removed_names, story_a, surroundings, torch_mixes

ALL_CASES = tuple(
    case
    for group in (healthy, story_a, removed_names, metadata, libraries, surroundings, torch_mixes)
    for case in group.CASES
)
