# Cost against SLO violations, with the Pareto front of each policy and of all. Few marks get intervals.
# The data has named the marks, and numbered points are listed below, in columns if they fit.
points = |point| - 1
longest = 0
do for [i = 1:points] { longest = larger(longest, strlen(point[i])) }
abreast = larger(1, int((width - 0.3) / (0.45 + character * longest)))
rows = (points + abreast - 1) / abreast
tall = stretch(3.3, legend_height + 0.55)
eval start(legend_height + tall + 0.55 + line * rows)
eval legend(1, 1)
do for [i = 1:points] {
    x = (0.3 + (i - 1) / rows * (width - 0.3) / abreast) / width
    y = line * (rows - (i - 1) % rows - 0.2) / height
    set label 300 + i sprintf('%d', i) at screen x, screen y right
    set label 400 + i shortened(point[i], width - 0.4) at screen x + 0.1 / width, screen y left
}
eval panel(0.75, legend_height, width - 1, tall)
set xlabel x_label_or(metric_label)
set ylabel y_label_or(tall > 2.3 ? 'SLO violations (% of the time)' : 'SLO violations (%)')
set grid xtics
set xrange [x_low:x_high]
set yrange [y_low:y_high]
set xtics tick_step(x_high - x_low, width - 0.5)
set ytics tick_step(y_high, larger(2.5, tall / 0.55))
if (x_logarithmic) { eval log_axis('x', x_low, x_high, width - 1) }
if (y_logarithmic) { eval log_axis('y', zero > 0 ? 1.8 * zero : y_low, y_high, tall / 0.4) }

# On a logarithmic axis, no violations at all are drawn below a break.
if (zero > 0) {
    set yrange [y_low:y_high]
    set ytics add ('0' zero)
    set for [i = 1:2] arrow 50 + i from graph -0.012, first zero * (1.1 + 0.2 * i) \
        to graph 0.012, first zero * (1.3 + 0.25 * i) nohead lc rgb 0x404040 lw 0.8
}
set for [i = 1:budgets] arrow i from graph 0, first larger(budget[i], zero) \
    to graph 1, first larger(budget[i], zero) nohead lc rgb 0x404040 dt 2
if (budgets > 0) { set label 500 'budget' at graph budget_label_end, first larger(budget[budgets], zero) right offset 0, 0.5 tc rgb 0x404040 }

up(y) = y == y ? larger(y, zero) : NaN
plot $front using 1:(up($2)) with steps lc rgb 0xD8D8D8 lw 3, \
     for [i = 1:count * few] $marks index i - 1 \
         using 1:(up($3)):($1 - or_zero(2)):($1 + or_zero(2)):(larger(y_logarithmic ? y_low : 0, $3 > 0 ? $3 - or_zero(4) : zero)):(up(smaller(100, $3 + or_zero(4)))) \
         with xyerrorbars lc rgb colour(i) lw 0.7 pt 0, \
     for [i = 1:count] $fronts index i - 1 using 1:(up($3)) with lines ls i, \
     for [i = 1:count] $marks index i - 1 using 1:(up($3)) with points ls i ps (few ? 0.85 : 0.45)
