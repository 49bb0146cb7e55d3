"""Check a student's Q-learning update, which has a common fault, and show the report."""

import rlcore as rl


def homework(q, t, alpha, gamma, epsilon):
    target = t.reward if t.done else t.reward + gamma * max(q[t.next_state])
    q[t.state, t.action] += alpha * (target - q[t.state, t.action])
    return q


if __name__ == "__main__":
    try:
        rl.testing.check_update(homework, rl.QLearning)
        print("homework agrees with QLearning.")
    except rl.testing.Mismatch as mismatch:
        print(mismatch)
