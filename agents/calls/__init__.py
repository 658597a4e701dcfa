"""The one place that model calls pass through: concurrency, retries, record, budget, tracing."""
