"""Random custom boards, built without the parser."""

from string import ascii_lowercase

from hypothesis import strategies as st

BEYOND = {"N": (-1, 0), "E": (0, 1), "S": (1, 0), "W": (0, -1)}


@st.composite
def board_tokens(draw):
    """Rows, then tunnels."""
    row = st.text("oo.", min_size=1, max_size=5)
    rows = draw(st.lists(row, min_size=1, max_size=5).filter(lambda rows: "o" in "".join(rows)))
    cells = [(r, c) for r, row in enumerate(rows) for c, sign in enumerate(row) if sign == "o"]
    border = [
        f"{ascii_lowercase[col]}{row + 1}{side}"
        for row, col in cells
        for side, (down, right) in BEYOND.items()
        if (row + down, col + right) not in cells
    ]
    edges = draw(st.permutations(border))
    glues = draw(st.lists(st.sampled_from("-~"), max_size=len(edges) // 2))
    return rows + [f"{edges[2 * i]}{glue}{edges[2 * i + 1]}" for i, glue in enumerate(glues)]
