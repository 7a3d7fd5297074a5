"""Which of CUB's classes each published split holds out, by the number in the class's name."""

SPLIT_TITLES = {
    "ps": "Proposed Split",
    "ss": "Standard Split",
    "scs": "SCS split",
    "sce": "SCE split",
}

# fmt: off
_PROPOSED = frozenset({
    4, 12, 23, 26, 28, 31, 33, 43, 45, 49, 52, 55, 70, 72, 77, 84, 87, 91, 94, 97, 98, 103, 104, 111, 113,
    119, 123, 124, 127, 130, 132, 136, 138, 139, 143, 148, 156, 157, 161, 163, 164, 165, 168, 169, 173,
    180, 188, 190, 191, 200,
})
_STANDARD = frozenset({
    1, 4, 6, 8, 9, 14, 23, 29, 31, 33, 34, 35, 36, 37, 38, 43, 49, 51, 53, 66, 72, 79, 83, 84, 86, 91, 95,
    96, 98, 101, 102, 103, 112, 114, 119, 121, 130, 135, 138, 147, 156, 163, 165, 166, 180, 183, 185, 186,
    187, 197,
})
# Xian et al.'s first validation fold. It holds test classes of the other splits, so it serves this one alone.
PROPOSED_VALIDATION = frozenset({
    5, 7, 9, 18, 29, 34, 36, 48, 51, 56, 59, 61, 63, 64, 66, 69, 73, 74, 76, 80, 83, 86, 89, 100, 109, 114,
    116, 117, 118, 121, 128, 140, 141, 144, 150, 151, 153, 155, 158, 162, 174, 177, 179, 182, 184, 189,
    192, 194, 195, 198,
})
# fmt: on

UNSEEN_CLASSES = {"ps": _PROPOSED, "ss": _STANDARD, "scs": _STANDARD, "sce": frozenset(range(161, 201))}
