"""For each value of SLOTS: least throughput and share, and most mean and tail latency."""

LIMITS = {
    8: {
        "even": (1410, 254, 1.65, 3),
        "streams": (1500, 355, 1.50, 3),
        "long and short": (1135, 191, 1.70, 4),
        "congested east": (1170, 138, 1.90, 4),
        "hot spot": (965, 141, 1.80, 4),
        "slow escape": (1170, 175, 2.15, 5),
        "slow adaptive": (1345, 246, 1.80, 5),
        "urgent flood": (985, 118, 2.95, 7),
    },
    12: {
        "even": (1400, 253, 1.70, 4),
        "streams": (1495, 353, 1.45, 3),
        "long and short": (1170, 196, 1.75, 4),
        "congested east": (1205, 148, 2.15, 6),
        "hot spot": (975, 146, 1.95, 6),
        "slow escape": (1335, 172, 2.50, 7),
        "slow adaptive": (1360, 242, 1.90, 7),
        "urgent flood": (1050, 125, 2.80, 8),
    },
}
