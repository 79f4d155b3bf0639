"""The outlines of the French suits, 20 high and centred on the origin."""

CLUB = "M0-10a4.6 4.6 0 1 0 .1 0M-5-3a4.6 4.6 0 1 0 .1 0M5-3a4.6 4.6 0 1 0 .1 0M0-3L-3 10H3Z"
DIAMOND = "M0-10L8 0L0 10L-8 0Z"
HEART = "M0 10C-16-2-6-14 0-5C6-14 16-2 0 10Z"
SPADE = "M0-10C-16 1-6 10-1 4L-3 10H3L1 4C6 10 16 1 0-10Z"
