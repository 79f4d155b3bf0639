"""What pictures share: SVG, the layout of a card table, and card faces."""
