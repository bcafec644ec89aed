# A panel for each queue: what it uses and waits for, against its guarantee and its maximum.
queues = |queue|
abreast = queues > 4 ? 2 : 1
rows = (queues + abreast - 1) / abreast
wide = (width - 0.2) / abreast - 0.7
tall = queues > 2 ? 0.95 : 1.4
eval start(0.3 + rows * (tall + 0.33) + 0.45)
set multiplot
set xrange [first_time:last_time]
set xtics tick_step(last_time - first_time, wide / 0.7)
set ylabel 'GiB'
set key at screen 0.5, screen 1 - 0.04 / height center top horizontal maxrows 1 samplen 2 Left reverse width -1
do for [q = 1:queues] {
    set yrange [*:*]
    set xrange [*:*]
    stats $usage index q - 1 using (larger($2 + $3, $4)):(larger($2, $5)) nooutput
    set xrange [first_time:last_time]
    # A long backlog runs off the top, so that the limits stay readable.
    peak = larger(1.1 * larger(STATS_max_y, smaller(STATS_max_x, 2 * STATS_max_y)), 1)
    set yrange [0:peak]
    set ytics tick_step(peak, 4)
    top = 0.55 + (q - 1) / abreast * (tall + 0.33)
    eval panel(0.7 + (q - 1) % abreast * (wide + 0.7), top, wide, tall)
    set label 1 shortened(queue[q], wide) at graph 0.01, screen 1 - (top - 0.09) / height left
    set format x (q > queues - abreast ? '%.10g' : '')
    set xlabel (q > queues - abreast ? time_label : '')
    plot $usage index q - 1 using 1:(smaller($2 + $3, peak)) with fillsteps fs solid 1 lc rgb 0xF5D999 title 'pending', \
         '' index q - 1 using 1:2 with fillsteps fs solid 1 lc rgb 0x56B4E9 title 'used', \
         '' index q - 1 using 1:4 with steps lc rgb 0x000000 dt 2 title 'guarantee', \
         '' index q - 1 using 1:5 with steps lc rgb 0x000000 title 'maximum', \
         '' index q - 1 using 1:($6 > 0 ? 0.95 * peak : NaN) with points pt 11 ps 0.7 lc rgb 0xD55E00 title 'preemption'
    unset key
}
unset multiplot
