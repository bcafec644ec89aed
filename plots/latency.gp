# Latency by percentile, on an axis that stretches the tail.
eval start(legend_height + 3.55)
eval legend(1, 1)
eval panel(0.8, legend_height, width - 1.15, 3)
stats $latencies using 2 nooutput
if (STATS_max > 20 * STATS_min) {
    eval log_ticks('y', STATS_min / 1.2, STATS_max * 1.2, STATS_max < 1e4 * STATS_min ? '1 2 5' : '1')
} else {
    eval ticks_up_to(1.05 * STATS_max, 6)
}
set xrange [0:4]
set xtics ('0' 0, '50' log10(2), '90' 1, '99' 2, '99.9' 3, '99.99' 4)
set grid xtics
set xlabel 'percentile'
set ylabel 'latency (ms)'
plot for [i = 1:count] $latencies index i - 1 using (-log10(1 - $1)):2 with linespoints ls i \
         pointinterval 5
