"""Learn on a simulator whose states nobody has listed: measure 4 litres with two jugs."""

import rlcore as rl

SMALL, LARGE, WANTED = 3, 5, 4
ACTIONS = "fill small", "fill large", "empty small", "empty large", "pour small", "pour large"


def outcomes(jugs):
    small, large = jugs
    up, down = min(small, LARGE - large), min(large, SMALL - small)
    poured = [(small - up, large + up), (small + down, large - down)]
    return [(SMALL, large), (small, LARGE), (0, large), (small, 0), *poured]


def legal(jugs):
    return [after != jugs for after in outcomes(jugs)]


def simulate(jugs, action):
    after = outcomes(jugs)[action]
    return rl.Transition(jugs, action, -1.0, after, terminated=WANTED in after)


init_key, step_key = rl.split(rl.key(0))
spec = rl.Spec(n_states=None, n_actions=len(ACTIONS), gamma=1, legal=legal, deterministic=True)
state, jugs = rl.init(rl.DynaQ(rl.QLearning(alpha=1.0)), spec, init_key), (0, 0)
for t in range(1000):
    act_key, learn_key = rl.split(rl.fold_in(step_key, t))
    transition = simulate(jugs, rl.act(state, jugs, act_key))
    state = rl.update(state, transition, learn_key)
    jugs = (0, 0) if transition.done else transition.next_state

print(f"met {len(state.state_labels)} states")
jugs = (0, 0)
while WANTED not in jugs:
    action = rl.q_values(state, jugs).argmax()
    jugs = outcomes(jugs)[action]
    print(f"{ACTIONS[action]:<11} -> {jugs}")
