# Load and capacity, VMs, and latency over time. A few policies are overlaid in one column of
# panels; more get a row each, on common scales.
stats $steps using (larger($4, or_zero(5))):8 name 'SIZE' nooutput
stats $steps using (or_zero(11)):(or_zero(10) > 0 ? $10 : 1e9) name 'DELAY' nooutput
panels = DELAY_max_x > 0 ? 3 : 2
logarithmic = DELAY_max_x > 20 * DELAY_min_y
array titles[3] = [(overlaid ? 'load, capacity' : 'load (grey), capacity') . rate_unit, 'VMs', 'latency (ms)']
array tops[3] = [larger(1.05 * SIZE_max_x, 1), larger(1.04 * SIZE_max_y + 0.5, 3), 1.1 * DELAY_max_x]

# `eval scale(PANEL, TICKS)` sets the y axis.
scale(p, n) = p == 3 && logarithmic ? \
    sprintf('set logscale y; set yrange [%g:%g]; set ytics %g; unset mytics', \
            10. ** floor(log10(DELAY_min_y)), 1.5 * tops[3], \
            10. ** ceil(log10(tops[3] / DELAY_min_y) / (n + 1))) : \
    ticks_up_to(tops[p], n)

# `eval draw[PANEL]` plots the policies from `first` to `last`.
each = ' for [i = first:last] $steps index i - 1 using '
band(low, high) = sprintf('%s 1:%d:%d with filledcurves lc rgb colour(i),', each, low, high)
curve(y) = sprintf('%s 1:%d with %s ls i lw thickness', each, y, crowding > 1 ? 'lines' : 'fsteps')
load = 'plot $steps index first - 1 using 1:(crowding > 5 ? $3 : 0):4 with filledcurves lc rgb grey fs solid 0.3,' . \
       '$steps index first - 1 using 1:2 with lines lc rgb grey lw 0.8,'
array draw[3] = [load . curve(5), 'plot' . band(7, 8) . curve(6), 'plot' . band(10, 11) . curve(9)]
set xrange [first_time:last_time]

if (overlaid) {
    thickness = 1.2
    first = 1
    last = count
    legend_height = legend_height + line
    eval start(legend_height + 1.85 + 1.3 * (panels - 1) + 0.55)
    set multiplot
    set xtics time_ticks(8)
    eval legend(1, 0)
    set label 2 'offered load' at screen 1 / width, screen 1 - (legend_height - 0.11) / height \
        point pt 5 ps 1.1 lc rgb 0xC8C8C8 offset character 0.6, -0.25
    do for [p = 1:panels] {
        eval panel(0.9, legend_height + (p == 1 ? 0 : 2 + 1.3 * (p - 2)), width - 1.15, p == 1 ? 1.85 : 1.15)
        eval scale(p, p == 1 ? 6 : 4)
        set label 1 titles[p] at screen 0.14 / width, graph 0.5 center rotate by 90
        set format x (p == panels ? '%.10g' : '')
        set xlabel (p == panels ? time_label : '')
        eval draw[p]
        unset label
        unset arrow
    }
} else {
    thickness = 0.9
    wide = (width - 0.5 - 0.45 * (panels - 1) - 0.2) / panels
    pitch = larger(0.6, smaller(1.15, 8. / count)) # so that up to 15 rows fit a page
    eval start(0.25 + pitch * count + 0.5)
    set multiplot
    set xtics time_ticks(4)
    do for [first = 1:count] {
        last = first
        set style line first dt solid
        top = 0.25 + pitch * (first - 1) + 0.21
        do for [p = 1:panels] {
            eval panel(0.5 + (p - 1) * (wide + 0.45), top, wide, pitch - 0.23)
            eval scale(p, (pitch - 0.23) / 0.21)
            if (first == 1) { set label 1 titles[p] at graph 0.5, screen 1 - 0.12 / height center }
            if (p == 1) { set label 2 name[first] at graph 0.01, screen 1 - (top - 0.08) / height left }
            set format x (first == count ? '%.10g' : '')
            set xlabel (first == count ? time_label : '')
            eval draw[p]
            unset label
        }
    }
}
unset multiplot
