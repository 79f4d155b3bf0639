"""The pictures of docs/truco_solved.md, drawn from the table that ships.

`python -m scripts.truco_pictures POLICY` first makes that table again from a saved policy.
"""

import sys
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

import skull_spiel
from skull_spiel.games.truco.deck import CARD_NAMES, STRENGTH

ROOT = Path(__file__).parent.parent
TABLE = ROOT / "algorithms" / "per_game" / "truco" / "one_hand.csv"
SEATS = ("The mão (player 0)", "The other (player 1)")
TRICKS = (1, 2, 3)
# In per cent of the deals.
RARE = 0.1
# Weakest first: the card that names each strength in the table, and what a player calls it.
CARDS = [CARD_NAMES[card] for card in np.unique(STRENGTH, return_index=True)[1]]
LABELS = [
    card if count == 1 else card[:-1]
    for card, count in zip(CARDS, np.bincount(STRENGTH), strict=True)
]


def heat_map(axes, grid, columns, rows, size=8):
    """Of figures in per cent."""
    axes.imshow(grid, cmap="Blues", vmin=0, vmax=100, origin="lower")
    for (row, column), share in np.ndenumerate(grid):
        if not np.isnan(share):
            style = {"size": size, "color": "white" if share > 55 else "black"}
            axes.text(column, row, f"{share:.0f}", ha="center", va="center", **style)
    axes.set_xticks(range(len(columns)), columns, size=9)
    axes.set_yticks(range(len(rows)), rows, size=9)
    axes.spines[["top", "right"]].set_visible(False)


def triangle(axes, rows, part, whole, title):
    """`part` over `whole`, in per cent, by the two best cards and over all third cards."""
    sums = [(each * rows.hands).groupby([rows.middle, rows.best]).sum() for each in (part, whole)]
    grid = 100 * (sums[0] / sums[1]).unstack().reindex(index=CARDS, columns=CARDS).to_numpy()
    heat_map(axes, grid[:-1], LABELS, LABELS[:-1])
    axes.set(title=title, xlabel="Best card", ylabel="Second-best card")


def calls_and_answers(table, images):
    (calls, call_axes), (answers, answer_axes) = (
        plt.subplots(1, 2, figsize=(10, 4.8), layout="constrained") for _ in range(2)
    )
    for player, rows in table.groupby("player"):
        called, always = rows.filter(like="calls_").sum(axis=1), pd.Series(1, rows.index)
        triangle(call_axes[player], rows, called, always, f"{SEATS[player]} calls truco, %")
        stays, title = rows.accepts + rows.raises, f"{SEATS[player]} accepts or raises, %"
        triangle(answer_axes[player], rows, stays, stays + rows.refuses, title)
    calls.savefig(images / "truco_calls.png", dpi=90)
    answers.savefig(images / "truco_answers.png", dpi=90)


def bluffs(table, images):
    figure, both = plt.subplots(1, 2, figsize=(10, 3.2), layout="constrained", sharey=True)
    for (player, rows), axes in zip(table.groupby("player"), both, strict=True):
        calls, bluffed = (
            100 * np.average(rows.filter(like=deed), axis=0, weights=rows.hands)
            for deed in ("calls_", "bluffs_")
        )
        names = [f"Trick {trick}" for trick in TRICKS]
        axes.bar(names, bluffed, color="tab:orange", label="Bluffs")
        bars = axes.bar(
            names, calls - bluffed, bottom=bluffed, color="tab:blue", label="Other calls"
        )
        shares = [
            f"{part / all_calls:.0%} are bluffs" if all_calls > RARE else "Almost never"
            for part, all_calls in zip(bluffed, calls, strict=True)
        ]
        axes.bar_label(bars, shares, padding=2)
        axes.set_title(f"{SEATS[player]} calls truco")
        axes.margins(y=0.12)
        axes.spines[["top", "right"]].set_visible(False)
    both[0].set_ylabel("% of all deals")
    both[0].legend(frameon=False)
    figure.savefig(images / "truco_bluffs.png", dpi=90)


def leads(table, images):
    figure, three = plt.subplots(1, 3, figsize=(13, 4.3), layout="constrained")
    rows = table[table.player == 0]
    for place, axes in zip(("best", "middle", "worst"), three, strict=True):
        led = rows.filter(like="leads_").sum(axis=1)
        triangle(axes, rows, rows[f"leads_{place}"], led, f"Leads the {place} card, %")
    figure.savefig(images / "truco_leads.png", dpi=90)


def draw(images):
    table = pd.read_csv(TABLE)
    with plt.rc_context({"figure.constrained_layout.h_pad": 0.1}):
        for picture in (calls_and_answers, bluffs, leads):
            picture(table, images)


if __name__ == "__main__":
    if sys.argv[1:]:
        skull_spiel.load_policy(sys.argv[1]).by_hand().round(4).to_csv(TABLE, index=False)
    draw(ROOT / "docs" / "images")
