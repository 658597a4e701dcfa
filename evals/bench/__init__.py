"""The paper's evaluation: plan the runs, do them through `Study`, then measure and report."""
