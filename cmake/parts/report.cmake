tirasim_embed(tirasim_sim report_files plots/*.gp sim/report/page.css)
