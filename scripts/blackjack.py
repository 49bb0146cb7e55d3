"""Learn Blackjack by Monte Carlo, and draw the policy (Sutton and Barto, Figure 5.2)."""

import argparse

from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Patch

import rlcore as rl

SUMS, DEALER_CARDS = range(11, 22), range(1, 11)
COLOURS = {"stick": "#0072b2", "hit": "#f0c987"}  # In the order of the actions.

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--episodes", type=int, default=500_000)
parser.add_argument("--out", default="blackjack.png")
args = parser.parse_args()

# It plays at random, and learns the values of the greedy policy.
agent = rl.OffPolicyMonteCarlo(behavior=rl.EpsilonGreedy(1.0))
result = rl.gym.train(
    agent, "Blackjack-v1", rl.key(0), gamma=1, episodes=args.episodes, progress=True
)

figure = Figure(figsize=(8, 4.6), layout="constrained")
for axes, ace in zip(figure.subplots(1, 2), (1, 0), strict=True):
    sums = SUMS[ace:]  # With an ace that counts 11, a hand is worth at least 12.
    policy = [
        [rl.q_values(result.state, (total, card, ace)).argmax() for card in DEALER_CARDS]
        for total in sums
    ]
    colours = ListedColormap([*COLOURS.values()])
    axes.pcolormesh(DEALER_CARDS, sums, policy, cmap=colours, vmin=0, vmax=1, edgecolor="white")
    axes.set_xticks(DEALER_CARDS, ["A", *DEALER_CARDS[1:]])
    axes.set(yticks=sums, xlabel="dealer shows", ylabel="player's sum")
    axes.set_title("usable ace" if ace else "no usable ace")
patches = [Patch(color=colour, label=action) for action, colour in COLOURS.items()]
figure.legend(handles=patches, loc="outside lower center", ncols=2, frameon=False)
figure.suptitle(f"Blackjack after {result.episodes:,} episodes of Monte Carlo")
figure.savefig(args.out)
print(f"wrote {args.out}")
