"""A script a page. Each reads like the screen: choose, ask the engine, draw."""
