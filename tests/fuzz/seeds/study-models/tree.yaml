scenario: {name: ReadLoad}
train: {steps: 50, epsilon: 0.5}
evaluate: {steps: 20}
policies: {p: {file: m.json, training_file: t, reward: total_load - number_of_VMs, strategy: start}}
==> m.json <==
{"model": "MDP-DT", "parameters": ["number_of_VMs", "total_load"], "initial_parameters": {"number_of_VMs": {"values": [1, 4, 20]}},
 "actions": {"no_op": [0], "add_VMs": [1, 2], "remove_VMs": [1]}, "initial_qvalues": 0, "discount": 0.5, "split_error": 0.01, "min_measurements": 3}
==> t <==
[{"number_of_VMs": 4, "total_load": 50.5}, ["add_VMs", 1], {"number_of_VMs": 5, "total_load": 6e1}]
[{"number_of_VMs": 5, "total_load": 60, "\u00e9": [null, {}]}, ["no_op", 0], {"number_of_VMs": 5, "total_load": 70}]
