{"load": {"steps": [{"duration": "1h", "rate": 9000, "read_fraction": 0.5}, {"at": "2h", "rate": 12000}]},
 "cluster": {"profile": "mine.yaml"}, "evaluate": {"duration": "3h"},
 "policies": {"a": {"model": "threshold"}, "b": {"model": "clairvoyant"}},
 "sweep": {"cluster.boot": {"from": "1m", "to": "5m"}}, "sample": {"points": 4, "method": "sobol"},
 "expect": [{"policy": "a", "metric": "reward", "at_least": 0}]}
==> mine.yaml <==
profile: hbase
join: 2m
