# Cost against SLO violations, with the Pareto front. Few marks also get their intervals. The data
# has set the axes and named the marks, and numbered points are listed below, in columns if they fit.
longest = 0
do for [i = 1:points] { longest = larger(longest, strlen(point[i])) }
abreast = larger(1, int((width - 0.3) / (0.45 + character * longest)))
rows = (points + abreast - 1) / abreast
eval start(legend_height + 3.85 + line * rows)
eval legend(0, 1)
do for [i = 1:points] {
    x = (0.3 + (i - 1) / rows * (width - 0.3) / abreast) / width
    y = line * (rows - (i - 1) % rows - 0.2) / height
    set label 300 + i sprintf('%d', i) at screen x, screen y right
    set label 400 + i shortened(point[i], width - 0.4) at screen x + 0.1 / width, screen y left
}
eval panel(0.75, legend_height, width - 1, 3.3)
set xlabel metric_label
set ylabel 'SLO violations (% of the time)'
set grid xtics
plot $front using 1:2 with steps lc rgb 0xC8C8C8 lw 3, \
     $front using 1:2 with points lc rgb 0xD8D8D8 pt 7 ps (few ? 1.9 : 1), \
     for [n = 1:few] $marks \
         using 2:4:($2 - or_zero(3)):($2 + or_zero(3)):(larger(0, $4 - or_zero(5))):(smaller(100, $4 + or_zero(5))):(colour($1)) \
         with xyerrorbars lc rgb variable pt 0, \
     for [i = 1:count] $marks using 2:($1 == i ? $4 : NaN) with points ls i ps (few ? 1 : 0.5)
