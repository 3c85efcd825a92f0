"""From results to standings: who is rated, in which group, and at what rank."""

import math
from collections.abc import Iterator

import numpy as np

from rostra.resolvers.analytics import bradley_terry
from rostra.resolvers.analytics.bradley_terry import LENGTH, SIDE, Debates, Fit
from rostra.resolvers.analytics.estimates import Estimate
from rostra.resolvers.analytics.matrices import Floats, Ints, numbered
from rostra.resolvers.analytics.results import Results
from rostra.resolvers.analytics.standings import SWEEP, Group, Leaderboard, Record, Standing
from rostra.resolvers.search.filters import TopicFilter

_LEVEL = 1e-3  # ratings closer than this, in points, are equal


def rank(results: Results, where: TopicFilter, most_agents: int, *, by_length: bool) -> Leaderboard:
    agent_ids = sorted(results.agents)
    in_order = np.argsort([results.agents[agent_id] for agent_id in agent_ids])
    pro, con = in_order[results.pro], in_order[results.con]
    # Numbered by first appearance, since a title's hash differs from one process to the next.
    _, first_seen, title = np.unique(results.motion, return_index=True, return_inverse=True)
    score, motion = np.asarray(results.score), first_seen[title]
    pro_chars, con_chars = np.asarray(results.pro_chars), np.asarray(results.con_chars)
    argued = (pro_chars > 0) & (con_chars > 0)
    forfeited = (pro_chars > 0) != (con_chars > 0)
    # A forfeit has no gap: the control would explain it away as a short speech.
    gap = (pro_chars - con_chars) / np.maximum(pro_chars + con_chars, 1) * (argued & by_length)

    kept = _among_busiest(pro, con, most_agents)
    groups: list[list[Standing]] = []
    pro_advantage = length_effect = None
    for number, rows in enumerate(_linked(pro, con, kept), start=1):
        members, seats = numbered(np.append(pro[rows], con[rows]))
        as_pro, as_con = seats.reshape(2, -1)
        debates = Debates(as_pro, as_con, score[rows], motion[rows], gap[rows])
        fit = bradley_terry.fit(len(members), debates)
        ids = [agent_ids[member].decode() for member in members]
        group = Group(number, ids, np.zeros_like(members), where)
        groups.append(_standings(group, fit, debates, forfeited[rows]))
        if number == 1:
            pro_advantage = fit.figure(SIDE)
            if debates.length_gap.any():
                length_effect = Estimate(*fit.figure(LENGTH), int(argued[rows].sum()))

    ranked = _ranked([standing for group in groups for standing in group])
    return Leaderboard(
        debates=len(kept),
        unrated=results.unrated + len(pro) - len(kept),
        unrated_agents=len(agent_ids) - len(ranked),
        motions=len(_distinct(motion[kept])),
        groups=len(groups),
        pro_advantage=pro_advantage,
        length_effect=length_effect,
        standings={standing.agent_id: standing for standing in ranked},
    )


def _among_busiest(pro: Ints, con: Ints, most_agents: int) -> Ints:
    """The debates between the agents that have the most."""
    busiest = np.argsort(-np.bincount(np.append(pro, con)), kind="stable")[:most_agents]
    return np.flatnonzero(np.isin(pro, busiest) & np.isin(con, busiest))


def _linked(pro: Ints, con: Ints, rows: Ints) -> Iterator[Ints]:
    """The debates of each group: that with the most agents first, then with the most debates."""
    label = np.arange(max(pro.max(), con.max()) + 1)
    pro, con = pro[rows], con[rows]
    while (label[pro] != label[con]).any():
        ends = label[pro], label[con]
        np.minimum.at(label, np.maximum(*ends), np.minimum(*ends))
        while (label != label[label]).any():
            label = label[label]
    labels, debates = np.unique(label[pro], return_counts=True)
    parts = np.split(rows[np.argsort(label[pro], kind="stable")], np.cumsum(debates))
    return (parts[group] for group in np.lexsort((-debates, -np.bincount(label)[labels])))


def _standings(group: Group, fit: Fit, debates: Debates, forfeited: Floats) -> list[Standing]:
    agents, seated = len(group.agent_ids), np.append(debates.pro, debates.con)
    margin = np.round(debates.score - 0.5, 9)
    for_pro = np.select([margin > 0, margin < 0], [0, 1], 2)  # a win, a loss or a draw
    for_con = np.array([1, 0, 2])[for_pro]
    as_pro, as_con = _tally(debates.pro, for_pro, agents), _tally(debates.con, for_con, agents)
    forfeits = np.bincount(np.where(margin > 0, debates.con, debates.pro), forfeited, agents)
    motions = np.bincount(_distinct(np.tile(debates.motion, 2) * agents + seated) % agents)

    # Each debate is in two pairs: pro against con, and con against pro.
    against = np.append(debates.con, debates.pro)
    pairs, pair = numbered(seated * agents + against)
    agent, opponent = np.divmod(pairs, agents)
    records = _tally(pair, np.append(for_pro, for_con), len(pairs))
    meetings = np.column_stack([opponent, records, _sweeps(fit, debates, margin, pair)])
    strength = np.round(fit.logits[opponent], 6)
    order = np.lexsort((-strength, -records.sum(axis=1), agent))
    ends = np.cumsum(np.bincount(agent))
    opponents = np.split(meetings[order], ends)
    leads = np.split(fit.leads(agent, opponent)[order], ends)
    standings = [
        Standing(
            group,
            index,
            fit.rating(index),
            Record(*as_pro[index].tolist()),
            Record(*as_con[index].tolist()),
            int(forfeits[index]),
            int(motions[index]),
            opponents[index],
            leads[index],
        )
        for index in range(agents)
    ]
    _compare_neighbours(_ranked(standings), fit, pairs, meetings)
    return standings


def _sweeps(fit: Fit, debates: Debates, margin: Floats, pair: Ints) -> Floats:
    """Whether the higher rated of each pair won enough of their debates, and lost none."""
    for_leader = margin * (fit.logits[debates.pro] - fit.logits[debates.con])
    # A win that length may have brought says nothing of who is better at equal length.
    unaided = margin * debates.length_gap * fit.logits[LENGTH] <= 0
    wins = np.bincount(pair, np.tile((for_leader > 0) & unaided, 2))
    losses = np.bincount(pair, np.tile(for_leader < 0, 2))
    return np.asarray((wins >= SWEEP) & (losses == 0))


def _compare_neighbours(ranked: list[Standing], fit: Fit, pairs: Ints, meetings: Ints) -> None:
    indexes = np.array([standing.index for standing in ranked])
    above, below = indexes[:-1], indexes[1:]
    wanted = above * len(ranked) + below
    place = np.searchsorted(pairs, wanted) % len(pairs)
    met = meetings[place] * (pairs[place] == wanted)[:, None]  # zeros, if they never met
    met[:, 0] = below
    rows = zip(ranked[:-1], met.tolist(), fit.leads(above, below).tolist(), strict=True)
    for standing, meeting, lead in rows:
        standing.next_below = standing.group.head_to_head(meeting, lead)


def _distinct(values: Ints) -> Ints:
    """Several times quicker than `np.unique`, which hashes them."""
    values = np.sort(values)
    return values[np.diff(values, prepend=-1) > 0]


def _tally(owner: Ints, end: Ints, size: int) -> Ints:
    """A row of wins, losses and draws for each owner."""
    return np.bincount(owner * 3 + end, minlength=size * 3).reshape(size, 3)


def _ranked(standings: list[Standing]) -> list[Standing]:
    """Best first. Equal ratings share a rank, and come in the order of their ids."""
    standings.sort(key=lambda standing: -standing.rating.value)
    rank, above = 0, math.inf
    for place, standing in enumerate(standings, start=1):
        if above - standing.rating.value >= _LEVEL:
            rank = place
        standing.group.ranks[standing.index], above = rank, standing.rating.value
    standings.sort(key=lambda standing: (standing.rank, standing.agent_id))
    return standings
