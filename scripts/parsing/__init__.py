"""The stages of scripts/train_parser.py."""
