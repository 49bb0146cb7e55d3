"""Solve Gymnasium's Taxi exactly, then drive the real environment by the plan."""

import gymnasium

import rlcore as rl

EPISODES = 1000

env = gymnasium.make("Taxi-v4")
solution = rl.solve(rl.gym.from_env(env, gamma=1))
print(f"planned: {solution.start_value:.2f} an episode, within {solution.error_bound:.0e}")

total = 0.0
for episode in range(EPISODES):
    (state, _), done = env.reset(seed=None if episode else 0), False
    while not done:
        state, reward, terminated, truncated, _ = env.step(solution.policy[state])
        total, done = total + reward, terminated or truncated
print(f"earned:  {total / EPISODES:.2f} an episode, over {EPISODES:,} episodes")
