scenario: {name: Complex}
evaluate: {steps: 20}
policies: {p: {file: m.json}}
==> m.json <==
{"model": "MDP-CD", "parameters": {"number_of_VMs": {"values": [1, 2, 3]}, "total_load": {"limits": [0, 50, 100]}},
 "optional_parameters": {"%_read_load": {"limits": [0, 0.5, 1]}}, "max_optional_parameters": 1, "training_window": 5, "reward_importance": 1, "quality_rate": 0.2,
 "actions": {"no_op": [0], "add_VMs": [1]}, "initial_qvalues": 10, "discount": 0.5}
