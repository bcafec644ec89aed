# Reward during training, and below it the states of the engines that have any.
stats $steps using (or_zero(3)) nooutput
has_states = STATS_max > 0
eval start(legend_height + 2.75 + has_states * 1.7)
set multiplot
eval legend(1, 1)
set xrange [first_time:last_time]
set xtics time_ticks(8)
set ylabel 'reward'
if (has_states) { set format x '' } else { set xlabel time_label }
eval panel(0.9, legend_height, width - 1.15, 2.2)
plot for [i = 1:count] $steps index i - 1 using 1:2 with linespoints ls i pointinterval 4

if (has_states) {
    unset label
    unset arrow
    set format x '%.10g'
    set xlabel time_label
    set ylabel 'states'
    eval ticks_up_to(larger(1.05 * STATS_max, 3), 5)
    eval panel(0.9, legend_height + 2.4, width - 1.15, 1.5)
    plot for [i = 1:count] $steps index i - 1 using 1:3 with linespoints ls i pointinterval 4
}
unset multiplot
