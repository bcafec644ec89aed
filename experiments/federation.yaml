# A large and a small sub-cluster share a stream of jobs, and the large one is down for an hour.
# Which federation policy keeps the jobs moving?
replications: 20
yarn:
  jobs:
    - name: etl
      type: DISTXGBOOST
      arrivals: {gap: {distribution: exponential, mean: 4m}, until: 12h}
      duration: {mean: 15m, sd: 10m}
      max_attempts: 2
      worker: {count: 4, max_count: 16, memory_mb: 4096}
  federation:
    subclusters:
      east:
        nodes: {count: 12, memory_mb: 16384}
        outages: {from: 6h, until: 7h}
      west:
        nodes: {count: 4, memory_mb: 16384}
    policies:
      default:
        router_weights: {east: 0.75, west: 0.25}
        amrm_weights: {east: 0.75, west: 0.25}
cases:
  home: {yarn.federation.policies.default.type: WeightedHomePolicyManager}
  broadcast: {yarn.federation.policies.default.type: UniformBroadcastPolicyManager}
  weights: {yarn.federation.policies.default.type: WeightedLocalityPolicyManager}
  emptiest:
    yarn.federation.policies.default:
      {router: load_based, amrm: home, router_weights: {east: 1, west: 1}}
