# A panel for each queue: what it uses and waits for, against its guarantee and its maximum.
queues = |queue|
abreast = queues > 4 && !narrow ? 2 : 1
rows = (queues + abreast - 1) / abreast
wide = (width - 0.2) / abreast - 0.7
key_height = narrow ? 0.3 + line : 0.3
rest = key_height + rows * 0.33 + 0.45
tall = stretch(rows * (queues > 2 ? 0.95 : 1.4), rest) / rows
eval start(rest + rows * tall)
set multiplot
set xrange [first_time:last_time]
set xtics time_ticks(wide / 0.7)
set ylabel y_label_or('GiB')

# The key has one line, or if the figure is narrow, two.
key_x(inches, second) = (inches + (narrow ? 0.4 - 3.1 * second : 0.9)) / width
key_y(second) = down(0.13 + line * second * narrow)
set label 2 'used' at screen key_x(0, 0), key_y(0) point pt 5 ps 1.2 lc rgb 0x56B4E9 offset character 1, -0.2
set label 3 'pending' at screen key_x(0.85, 0), key_y(0) point pt 5 ps 1.2 lc rgb 0xF5D999 offset character 1, -0.2
set label 4 'preemption' at screen key_x(1.9, 0), key_y(0) point pt 11 ps 0.7 lc rgb 0xD55E00 offset character 1, -0.2
set label 5 'guarantee' at screen key_x(3.45, 1), key_y(1)
set arrow 5 from screen key_x(3.1, 1), key_y(1) rto screen 0.28 / width, 0 nohead dt 2
set label 6 'maximum' at screen key_x(4.75, 1), key_y(1)
set arrow 6 from screen key_x(4.4, 1), key_y(1) rto screen 0.28 / width, 0 nohead lt 1 lc rgb 0x000000 dt solid

do for [q = 1:queues] {
    unset logscale y
    set yrange [*:*]
    set xrange [*:*]
    stats $usage index q - 1 using (larger($2 + $3, $4)):(larger($2, $5)) nooutput
    set xrange [first_time:last_time]
    # A long backlog runs off the top, so that the limits stay readable.
    peak = larger(1.1 * larger(STATS_max_y, smaller(STATS_max_x, 2 * STATS_max_y)), 1)
    base = log_y ? peak / 200. : 0
    eval (log_y ? log_axis('y', base, peak, tall / 0.3) : ticks_up_to(peak, larger(2, smaller(4, tall / 0.22))))
    top = key_height + 0.25 + (q - 1) / abreast * (tall + 0.33)
    eval panel(0.7 + (q - 1) % abreast * (wide + 0.7), top, wide, tall)
    set label 1 fitted(queue[q], queue_stem[q], wide) at graph 0.01, screen down(top - 0.09) left
    set format x (q > queues - abreast ? '%.10g' : '')
    set xlabel (q > queues - abreast ? x_label_or(time_label) : '')
    plot $usage index q - 1 using 1:(larger(base, smaller($2 + $3, peak))) with fillsteps fs solid 1 lc rgb 0xF5D999, \
         '' index q - 1 using 1:(larger(base, $2)) with fillsteps fs solid 1 lc rgb 0x56B4E9, \
         '' index q - 1 using 1:4 with steps lc rgb 0x000000 dt 2, \
         '' index q - 1 using 1:5 with steps lc rgb 0x000000, \
         '' index q - 1 using 1:($6 > 0 ? 0.95 * peak : NaN) with points pt 11 ps 0.7 lc rgb 0xD55E00
    unset label
    unset arrow
}
unset multiplot
