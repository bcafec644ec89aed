tirasim_embed(tirasim_sim schema_files sim/results/schema.sql)

# Temporary: sim/run and models/library both define journal_close.
set_source_files_properties(sim/run/run.c sim/run/journal.c PROPERTIES
                            COMPILE_DEFINITIONS journal_close=step_journal_close)
