# A fitted cluster model against its measurements: along the load for a few sizes, then row by row.
eval start(legend_height + 5.75)
set multiplot
set grid xtics
size = marks > 800 ? 0.2 : 0.4
stats $marks using 4:6 name 'X' nooutput
stats $marks using (log($5)):(log($7)) name 'R' nooutput
stats $curves using 2:3 name 'C' nooutput
most = 1.05 * larger(X_max_x, X_max_y)
# Latencies span the model's range with a margin, so that a wild row does not flatten the rest.
low = exp(larger(smaller(R_min_x, R_min_y), R_min_y - 1) - 0.1)
high = exp(smaller(larger(R_max_x, R_max_y), R_max_y + 1) + 0.1)
latency_tics(axis) = high / low > 300 ? sprintf('set %stics 10', axis) : sprintf( \
    'set %stics (); set for [e = -6:9] for [m in "%s"] %stics add (m * 10. ** e)', \
    axis, high / low > 4 ? '1 2 5' : '1 1.2 1.5 2 2.5 3 4 5 6 8', axis)

eval legend(1, 1)
eval panel(0.85, legend_height + 0.2, 2.55, 2.1)
set label 1 sprintf('Model (lines) and measurements, %.0f%% reads', read_percent) at graph 0, 1.07
set xlabel 'offered load (ops/s)'
set ylabel 'throughput (ops/s)'
set xrange [0:C_max_x]
set xtics tick_step(C_max_x, 3)
set yrange [0:most]
set ytics tick_step(most, 4)
plot for [i = 1:count] $marks using 3:($1 == i ? $4 : NaN) with points ls i ps size, \
     for [i = 1:count] $curves using 2:($1 == i ? $3 : NaN) with lines ls i

unset label
unset arrow
eval panel(4.2, legend_height + 0.2, 2.55, 2.1)
set ylabel 'mean latency (ms)'
set logscale y
set yrange [low:high]
eval latency_tics('y')
plot for [i = 1:count] $marks using 3:($1 == i ? $5 : NaN) with points ls i ps size, \
     for [i = 1:count] $curves using 2:($1 == i ? $4 : NaN) with lines ls i

rows(measured, predicted) = sprintf("plot x lc rgb 0x404040 lw 0.8, \
    $marks using %d:($2 > 0 ? NaN : $%d) with points pt 7 ps size lc rgb 0x%s, \
    $marks using %d:($2 > 0 ? $%d : NaN) with points pt 7 ps size lc rgb 0x50E69F00", \
    measured, predicted, '80606060', measured, predicted)

eval panel(4.2, legend_height + 3.1, 2.55, 2.1)
set xlabel 'measured latency (ms)'
set ylabel 'predicted latency (ms)'
set xrange [low:high]
set logscale x
eval latency_tics('x')
eval rows(5, 7)

unset logscale
eval panel(0.85, legend_height + 3.1, 2.55, 2.1)
set label 1 held_out > 0 ? 'All sizes: fitted (grey) and held out (orange)' : 'All sizes' at graph 0, 1.07
set xlabel 'measured throughput (ops/s)'
set ylabel 'predicted throughput (ops/s)'
set xrange [0:most]
set yrange [0:most]
set xtics tick_step(most, 3)
set ytics tick_step(most, 4)
eval rows(4, 6)
unset multiplot
