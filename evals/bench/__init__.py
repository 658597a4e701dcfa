"""The paper's evaluation: plan the runs, do them through `Study`, then score and report."""
