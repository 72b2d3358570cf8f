"""The eyeballs: seated behind the lids, and painted."""
