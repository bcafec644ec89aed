# A metric along one key: lines with bands for quantities, and intervals side by side for names.
places = |x_tick|
slanted = !numeric && character * (x_tick_width + 1) > 5.9 / places
below = 0.55 + (slanted ? 0.6 * character * x_tick_width : 0)
left = larger(0.9, slanted ? 0.8 * character * x_tick_width - 2.9 / places : 0)
eval start(legend_height + 3 + below)
eval legend(numeric, 1)
eval panel(left, legend_height, width - left - 0.25, 3)
set xlabel x_label
set ylabel metric_label
set offsets graph 0.02, graph 0.02, graph 0.04, graph 0.04
set autoscale noextend
ticks = ticked ? 'for [i = 1:count] $lines index i - 1 using 1:(NaN):xtic(x_tick[int($0) + 1]),' : ''

if (numeric) {
    if (logarithmic) {
        stats $lines using 1 nooutput
        set offsets 0, 0, graph 0.04, graph 0.04
        eval log_ticks('x', STATS_min / 1.15, STATS_max * 1.15, \
                       ticked ? '' : STATS_max < 1000 * STATS_min ? '1 2 5' : '1')
    }
    plot @ticks \
         for [i = 1:count] $lines index i - 1 using 1:($2 - or_zero(3)):($2 + or_zero(3)) \
             with filledcurves lc rgb colour(i), \
         for [i = 1:count] $lines index i - 1 using 1:2 with linespoints ls i \
             pointinterval (places + 14) / 15, \
         for [i = 1:count * expects] $lines index i - 1 using 1:4 with points pt 6 ps 1.4 \
             lc rgb colour(i)
} else {
    beside(x, i) = x + smaller(0.15, 0.7 / count) * (i - (count + 1) / 2.)
    set xrange [0.5:places + 0.5]
    set offsets 0, 0, graph 0.04, graph 0.04
    set xtics scale 0
    if (slanted) { set xtics rotate by 37 right }
    set for [i = 2:places] arrow i from i - 0.5, graph 0 to i - 0.5, graph 1 nohead lc rgb 0xE0E0E0
    plot x_tick using 1:(NaN):xtic(x_tick[int($1)]), \
         for [i = 1:count] $lines index i - 1 using (beside($1, i)):2:(or_zero(3)) \
             with yerrorbars ls i dt solid, \
         for [i = 1:count * expects] $lines index i - 1 using (beside($1, i)):4 with points pt 6 \
             ps 1.4 lc rgb colour(i)
}
