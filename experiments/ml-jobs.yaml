# Jobs alone: which queue settings suit a day of training jobs? YARN grants a gang piece by piece, so
# the more masters it lets in, the more jobs hold half a gang and time out.
replications: 20
yarn:
  nodes: {count: 12, memory_mb: 32768, vcores: 16}
  jobs:
    - name: large
      type: TENSORFLOW
      user: research
      arrivals: {gap: {distribution: exponential, mean: 45m}, until: 1d}
      duration: {mean: 1h, sd: 30m}
      max_attempts: 2
      am: {memory_mb: 2048}
      ps: {count: 4, memory_mb: 4096}
      worker:
        count: 8
        max_count: 24
        memory_mb: 6144
        crash_after: {distribution: exponential, mean: 10d}
      chief: {memory_mb: 8192}
      evaluator: {count: 1}
    - name: small
      type: PYTORCH
      user: product
      arrivals: {gap: {distribution: exponential, mean: 10m}, until: 1d}
      duration: {mean: 15m, sd: 10m}
      am: {memory_mb: 2048}
      worker: {count: 2, max_count: 8, memory_mb: 4096}
sweep:
  yarn.properties.root.default.ordering-policy: [fifo, fair]
  yarn.properties.maximum-am-resource-percent: [0.015, 0.025, 0.1]
