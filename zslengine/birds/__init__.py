"""All that is about birds: their anatomy, the finder, the part detector, field marks and phrases."""
