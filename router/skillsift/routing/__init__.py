"""A request and a snapshot to a selection. Start with router.py."""
