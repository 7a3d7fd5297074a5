"""Which classes each published split holds out: birds by the number in the class's name, the others by name."""

SPLIT_TITLES = {
    "ps": "Proposed Split",
    "ss": "Standard Split",
    "scs": "SCS split",
    "sce": "SCE split",
    "own": "Own split",
}

# fmt: off
_CUB_PROPOSED = frozenset({
    4, 12, 23, 26, 28, 31, 33, 43, 45, 49, 52, 55, 70, 72, 77, 84, 87, 91, 94, 97, 98, 103, 104, 111, 113,
    119, 123, 124, 127, 130, 132, 136, 138, 139, 143, 148, 156, 157, 161, 163, 164, 165, 168, 169, 173,
    180, 188, 190, 191, 200,
})
_CUB_STANDARD = frozenset({
    1, 4, 6, 8, 9, 14, 23, 29, 31, 33, 34, 35, 36, 37, 38, 43, 49, 51, 53, 66, 72, 79, 83, 84, 86, 91, 95,
    96, 98, 101, 102, 103, 112, 114, 119, 121, 130, 135, 138, 147, 156, 163, 165, 166, 180, 183, 185, 186,
    187, 197,
})
_CUB_VALIDATION = frozenset({
    5, 7, 9, 18, 29, 34, 36, 48, 51, 56, 59, 61, 63, 64, 66, 69, 73, 74, 76, 80, 83, 86, 89, 100, 109, 114,
    116, 117, 118, 121, 128, 140, 141, 144, 150, 151, 153, 155, 158, 162, 174, 177, 179, 182, 184, 189,
    192, 194, 195, 198,
})

_AWA2_PROPOSED = frozenset({
    "bat", "blue+whale", "bobcat", "dolphin", "giraffe", "horse", "rat", "seal", "sheep", "walrus",
})
_AWA2_STANDARD = frozenset({
    "chimpanzee", "giant+panda", "hippopotamus", "humpback+whale", "leopard", "persian+cat", "pig", "raccoon",
    "rat", "seal",
})
_AWA2_VALIDATION = frozenset({
    "beaver", "chimpanzee", "dalmatian", "deer", "giant+panda", "gorilla", "hamster", "leopard", "mole", "moose",
    "ox", "rabbit", "raccoon",
})

_SUN_UNSEEN = frozenset({
    "airlock", "alley", "archive", "arena_basketball", "artists_loft", "auditorium", "ballroom", "bank_vault",
    "batting_cage_outdoor", "bazaar_indoor", "bazaar_outdoor", "betting_shop", "bog", "bow_window_indoor",
    "brewery_indoor", "bus_depot_outdoor", "canal_natural", "car_interior_frontseat", "casino_outdoor", "cemetery",
    "chemistry_lab", "church_indoor", "corral", "cubicle_office", "dirt_track", "doorway_indoor",
    "elevator_interior", "excavation", "exhibition_hall", "field_cultivated", "firing_range_indoor", "fishpond",
    "galley", "geodesic_dome_indoor", "hangar_indoor", "hoodoo", "hotel_room", "ice_shelf", "jacuzzi_indoor",
    "japanese_garden", "landing_deck", "lawn", "monastery_outdoor", "mosque_indoor", "motel", "nightclub",
    "observatory_outdoor", "parking_lot", "piano_store", "playground", "promenade_deck", "pub_indoor", "racecourse",
    "rectory", "sandbox", "savanna", "ski_resort", "temple_south_asia", "theater_indoor_seats", "ticket_booth",
    "trading_floor", "train_station_platform", "tundra", "tunnel_road_outdoor", "vestry", "vineyard",
    "volleyball_court_outdoor", "watering_hole", "workshop", "wrestling_ring_indoor", "yard", "ziggurat",
})
_SUN_VALIDATION = frozenset({
    "amusement_arcade", "art_school", "assembly_line", "auto_factory", "balcony_exterior", "banquet_hall",
    "baptistry_indoor", "basketball_court_indoor", "bow_window_outdoor", "cafeteria", "chapel", "checkout_counter",
    "city", "cloister_indoor", "computer_room", "cottage", "dam", "darkroom", "delicatessen", "discotheque",
    "dry_dock", "factory_indoor", "factory_outdoor", "farm", "garage_indoor", "garbage_dump", "gatehouse",
    "great_hall", "hot_tub_outdoor", "industrial_park", "inn_indoor", "kennel_indoor", "lab_classroom",
    "lift_bridge", "lock_chamber", "market_indoor", "mobile_home", "moor", "organ_loft_exterior", "packaging_plant",
    "parade_ground", "pilothouse_indoor", "plaza", "podium_outdoor", "quonset_hut_outdoor", "rock_arch",
    "schoolhouse", "science_museum", "shoe_shop", "ski_lodge", "sky", "staircase", "stilt_house_water",
    "subway_station_platform", "synagogue_outdoor", "theater_outdoor", "trestle_bridge", "tunnel_rail_outdoor",
    "underwater_wreck", "valley", "viaduct", "waiting_room", "waterfall_cascade", "weighbridge",
    "wine_cellar_barrel_storage",
})

_NABIRDS_SCS = frozenset({
    4, 19, 20, 23, 27, 37, 39, 43, 47, 52, 57, 60, 71, 74, 75, 81, 87, 88, 93, 103, 104, 117, 118, 125, 127, 128,
    129, 133, 141, 142, 146, 151, 156, 160, 165, 166, 171, 182, 184, 185, 190, 195, 200, 201, 207, 211, 212, 220,
    227, 232, 239, 240, 244, 247, 253, 257, 261, 263, 269, 276, 280, 281, 296, 304, 314, 323, 333, 340, 346, 347,
    356, 359, 361, 363, 370, 380, 381, 390, 392, 397, 398,
})
_NABIRDS_SCE = frozenset({
    2, 7, 8, 17, 31, 46, 60, 70, 88, 91, 92, 95, 103, 128, 129, 130, 131, 209, 210, 211, 212, 213, 214, 215, 216,
    217, 218, 219, 220, 221, 222, 228, 233, 237, 243, 251, 252, 253, 254, 263, 264, 265, 266, 267, 268, 269, 270,
    271, 272, 280, 281, 282, 283, 284, 285, 286, 287, 288, 289, 293, 355, 356, 386, 387, 388, 389, 390, 391, 392,
    393, 394, 395, 396, 397, 398, 399, 400, 401, 402, 403, 404,
})
# The super-category of each class, from class 1 on, as its id in NABirds' hierarchy. Features and stored runs have no
# hierarchy at hand.
NABIRDS_GROUPS = (
    11, 21, 1, 6, 11, 10, 2, 3, 1, 4, 1, 19, 1, 9, 7, 1, 2, 19, 8, 10, 11, 1, 4, 8, 1, 19, 7, 1, 11, 1, 3, 6, 8, 12,
    13, 1, 19, 1, 8, 4, 11, 1, 1, 19, 1, 2, 6, 7, 1, 8, 9, 1, 19, 1, 7, 8, 1, 12, 1, 3, 7, 19, 1, 8, 1, 1, 8, 19, 1,
    21, 13, 1, 8, 1, 19, 1, 13, 8, 1, 1, 13, 13, 13, 13, 13, 13, 227, 217, 64, 227, 217, 217, 231, 227, 217, 231,
    207, 212, 231, 207, 227, 231, 217, 207, 172, 189, 199, 207, 231, 236, 13, 13, 13, 13, 13, 13, 13, 13, 1, 1, 1,
    1, 1, 1, 1, 1, 1, 2, 2, 2, 2, 4, 4, 4, 5, 6, 6, 6, 6, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 8, 8, 8, 8, 8, 8, 8, 9,
    9, 9, 10, 10, 11, 11, 11, 11, 11, 11, 11, 11, 11, 11, 11, 11, 11, 11, 11, 11, 11, 11, 11, 11, 11, 11, 14, 14,
    14, 14, 14, 14, 14, 15, 16, 16, 16, 17, 17, 17, 17, 17, 17, 17, 17, 17, 18, 19, 19, 19, 20, 21, 21, 21, 21, 21,
    21, 21, 21, 21, 21, 21, 21, 217, 231, 25, 212, 207, 207, 217, 207, 212, 1, 1, 217, 227, 207, 227, 217, 212, 231,
    156, 227, 212, 217, 231, 227, 212, 212, 231, 227, 212, 48, 48, 48, 48, 55, 64, 64, 64, 64, 64, 64, 64, 69, 69,
    69, 69, 69, 69, 69, 69, 69, 69, 80, 89, 96, 96, 96, 96, 101, 113, 113, 113, 113, 113, 113, 113, 113, 119, 119,
    125, 143, 143, 151, 156, 156, 156, 156, 156, 156, 156, 156, 156, 165, 165, 165, 165, 165, 178, 183, 183, 207,
    207, 207, 207, 207, 207, 207, 207, 207, 207, 207, 207, 207, 207, 207, 207, 207, 207, 207, 207, 207, 207, 207,
    207, 207, 207, 207, 212, 212, 212, 212, 212, 212, 212, 212, 212, 212, 212, 212, 212, 212, 212, 212, 212, 217,
    217, 227, 227, 227, 227, 227, 227, 227, 231, 231, 231, 231, 231, 231, 25, 25, 25, 25, 25, 25, 25, 25, 25, 25,
    25, 25, 25, 25, 32, 32, 38, 38, 38, 38, 38, 38, 38, 38, 38, 48, 48, 48, 48, 48, 48, 48, 48, 48, 48,
)
# fmt: on

# A data set's first split is its default.
UNSEEN_CLASSES: dict[str, dict[str, frozenset[int] | frozenset[str]]] = {
    "CUB": {"ps": _CUB_PROPOSED, "ss": _CUB_STANDARD, "scs": _CUB_STANDARD, "sce": frozenset(range(161, 201))},
    "AwA2": {"ps": _AWA2_PROPOSED, "ss": _AWA2_STANDARD},
    "SUN": {"ps": _SUN_UNSEEN, "ss": _SUN_UNSEEN},
    "NABirds": {"scs": _NABIRDS_SCS, "sce": _NABIRDS_SCE},
}
# Xian et al.'s first validation fold. It holds test classes of the other splits, so it serves the Proposed Split alone.
PROPOSED_VALIDATION: dict[str, frozenset[int] | frozenset[str]] = {
    "CUB": _CUB_VALIDATION,
    "AwA2": _AWA2_VALIDATION,
    "SUN": _SUN_VALIDATION,
}
