# Cost against SLO violations, with the Pareto front. Few marks also get their intervals.
eval start(legend_height + 3.85)
eval legend(0, 1)
eval panel(0.75, legend_height, width - 1, 3.3)
set xlabel metric_label
set ylabel 'SLO violations (% of the time)'
set grid xtics
stats $marks using 2:(smaller(100, $4 + or_zero(5) * (marks <= 60))) nooutput
x_pad = STATS_max_x > STATS_min_x ? 0.07 * (STATS_max_x - STATS_min_x) : larger(0.1 * STATS_max_x, 1)
y_top = STATS_max_y > 0 ? 1.05 * STATS_max_y : 1
set xrange [STATS_min_x - x_pad:STATS_max_x + x_pad]
set yrange [-0.03 * y_top:y_top]
plot $front using 1:2 with steps lc rgb 0xC8C8C8 lw 3, \
     $front using 1:2 with points lc rgb 0xD8D8D8 pt 7 ps (marks > 60 ? 1 : 1.9), \
     for [n = 1:marks <= 60] $marks \
         using 2:4:($2 - or_zero(3)):($2 + or_zero(3)):(larger(0, $4 - or_zero(5))):($4 + or_zero(5)):(colour($1)) \
         with xyerrorbars lc rgb variable pt 0, \
     for [i = 1:count] $marks using 2:($1 == i ? $4 : NaN) with points ls i ps (marks > 60 ? 0.5 : 1)
