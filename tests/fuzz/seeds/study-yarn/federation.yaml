yarn:
  jobs: [{queue: default, duration: 1m}]
  federation:
    subclusters: {east: {nodes: {count: 2}}, west: {nodes: {count: 1}, outages: [{from: 1m, until: 2m}]}}
    policy_file: lines
    policies: {default: {type: WeightedHomePolicyManager, params_file: json}}
==> lines <==
# queue;router;AMRM;alpha
root.default;east:0.75,west:0.25;east:0.5,west:0.5;1.0
==> json <==
{"routerPolicyWeights": {"entry": [{"key": {"id": "east"}, "value": "0.75"}, {"key": {"id": "west"}, "value": 0.25}]},
 "amrmPolicyWeights": {"entry": {"key": {"id": "east"}, "value": "1"}}, "headroomAlpha": "1.0"}
