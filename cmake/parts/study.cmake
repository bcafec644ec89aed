tirasim_embed(tirasim_sim schema_files sim/results/schema.sql)
