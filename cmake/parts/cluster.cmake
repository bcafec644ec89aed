tirasim_embed(tirasim_sim cluster_profiles sim/cluster/profiles/*.yaml)
