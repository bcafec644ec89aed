# Means with their intervals on the left, and paired differences from the baseline on the right.
rows = |label|
label_room = smaller(character * label_width, (paired ? 0.42 : 0.6) * width - (narrow ? 0.4 : 0)) + 0.01
left = 0.25 + label_room + has_y_label * line
wide = paired ? (width - left - 0.65) / 2 : width - left - 0.35

# A unit that does not fit beside the metric's name goes below it.
unit_at = has_x_label || strlen(metric_label) * character < wide + 0.4 ? 0 : strstrt(metric_label, ' (')
below = 0.65 + (unit_at ? line : 0)
tall = rows * row_pitch(below) + 0.1
eval start(tall + below)

# `eval span(VALUE, MARGIN, ALSO)` fits the x axis to those columns, and to one more.
span(value, margin, also) = sprintf("low = 1e300; high = -1e300; \
    stats $rows using (valid(%d) ? (low = smaller(low, $%d - or_zero(%d)), \
                                     high = larger(high, $%d + or_zero(%d)), 0) : 0) nooutput; \
    stats $rows using (valid(%d) ? (low = smaller(low, $%d), high = larger(high, $%d), 0) : 0) nooutput; \
    pad = high > low ? 0.06 * (high - low) : larger(0.05 * abs(high), high == 0); \
    set xrange [low - pad:high + pad]; \
    set xtics two_or_more(low - pad, high + pad, larger(narrow ? 1.6 : 2.5, wide / 0.8))", \
    value, value, margin, value, margin, also, also, also)

set multiplot
unset grid
set grid xtics ytics lt 1 lc rgb 0xE4E4E4 lw 0.6
set border 1
set ytics scale 0
eval headings

eval positive('$rows', '$3')
eval span(3, 4, expects ? 7 : 3)
if (log_any && most > 0) { eval log_axis('x', (low > 0 ? low : least) / 1.1, high * 1.1, wide / 0.8) }
set yrange [rows + 0.7:0.3]
set xlabel x_label_or(unit_at ? metric_label[:unit_at - 1] . "\n" . metric_label[unit_at + 1:] : metric_label)
eval panel(left, 0.08, wide, tall)
plot $rows using (low):1:ytic(fitted(label[int($1)], label_stem[int($1)], label_room)) with dots lc rgb clear, \
     $rows using 7:1 with points pt 6 ps 1.3 lc rgb 0x404040, \
     $rows using 3:1:(or_zero(4)):(colour($2)) with xerrorbars lc rgb variable lw 1.6 pt 7 ps 0.6

if (paired) {
    unset label
    unset logscale
    set autoscale xy
    set xrange [*:*]
    set yrange [*:*]
    eval span(5, 6, 5)
    set yrange [rows + 0.7:0.3]
    set xlabel (narrow ? 'difference' : 'difference from ' . baseline) . \
        (strlen(difference_unit) < 8 ? difference_unit : '')
    set arrow from 0, graph 0 to 0, graph 1 nohead lc rgb grey
    eval panel(left + wide + 0.35, 0.08, wide, tall)
    plot $rows using (low):1:ytic('') with dots lc rgb clear, \
         $rows using 5:1:(or_zero(6)):(colour($2)) with xerrorbars lc rgb variable lw 1.6 pt 7 ps 0.6
}
unset multiplot
