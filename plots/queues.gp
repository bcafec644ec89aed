# A panel for each queue: what it uses and waits for, against its guarantee and its maximum.
queues = |queue|
abreast = queues > 4 ? 2 : 1
rows = (queues + abreast - 1) / abreast
wide = (width - 0.2) / abreast - 0.7
tall = queues > 2 ? 0.95 : 1.4
eval start(0.3 + rows * (tall + 0.33) + 0.45)
set multiplot
set xrange [first_time:last_time]
set xtics time_ticks(wide / 0.7)
set ylabel 'GiB'

key_y = 1 - 0.13 / height
set label 2 'used' at screen 0.13, key_y point pt 5 ps 1.2 lc rgb 0x56B4E9 offset character 1, -0.2
set label 3 'pending' at screen 0.25, key_y point pt 5 ps 1.2 lc rgb 0xF5D999 offset character 1, -0.2
set label 4 'preemption' at screen 0.4, key_y point pt 11 ps 0.7 lc rgb 0xD55E00 offset character 1, -0.2
set label 5 'guarantee' at screen 0.62, key_y
set arrow 5 from screen 0.57, key_y to screen 0.61, key_y nohead dt 2
set label 6 'maximum' at screen 0.81, key_y
set arrow 6 from screen 0.76, key_y to screen 0.8, key_y nohead lt 1 lc rgb 0x000000 dt solid

do for [q = 1:queues] {
    set yrange [*:*]
    set xrange [*:*]
    stats $usage index q - 1 using (larger($2 + $3, $4)):(larger($2, $5)) nooutput
    set xrange [first_time:last_time]
    # A long backlog runs off the top, so that the limits stay readable.
    peak = larger(1.1 * larger(STATS_max_y, smaller(STATS_max_x, 2 * STATS_max_y)), 1)
    eval ticks_up_to(peak, 4)
    top = 0.55 + (q - 1) / abreast * (tall + 0.33)
    eval panel(0.7 + (q - 1) % abreast * (wide + 0.7), top, wide, tall)
    set label 1 shortened(queue[q], wide) at graph 0.01, screen 1 - (top - 0.09) / height left
    set format x (q > queues - abreast ? '%.10g' : '')
    set xlabel (q > queues - abreast ? time_label : '')
    plot $usage index q - 1 using 1:(smaller($2 + $3, peak)) with fillsteps fs solid 1 lc rgb 0xF5D999, \
         '' index q - 1 using 1:2 with fillsteps fs solid 1 lc rgb 0x56B4E9, \
         '' index q - 1 using 1:4 with steps lc rgb 0x000000 dt 2, \
         '' index q - 1 using 1:5 with steps lc rgb 0x000000, \
         '' index q - 1 using 1:($6 > 0 ? 0.95 * peak : NaN) with points pt 11 ps 0.7 lc rgb 0xD55E00
    unset label
    unset arrow
}
unset multiplot
