"""The parts of prioritized sweeping: errors, the queue that ranks them, and predecessors."""
