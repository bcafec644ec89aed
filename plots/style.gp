# What all figures share. Lengths are in inches, before the whole is scaled by `zoom`.
character = 0.072
line = 0.17
narrow = width < 6
title_height = has_title * 0.25

# Okabe and Ito's colours, which colour-blind readers can tell apart. Dashes and marks take over
# where the colours run out.
array colours[7] = [0x0072B2, 0xD55E00, 0x009E73, 0xCC79A7, 0xE69F00, 0x56B4E9, 0x000000]
array shapes[8] = [7, 5, 9, 13, 11, 15, 2, 1]
grey = 0x808080
clear = 0xFF000000
colour(policy) = colours[(look[int(policy)] - 1) % 7 + 1]
shape(policy) = shapes[(look[int(policy)] - 1) % 8 + 1]
do for [i = 1:count] {
    set style line i lc rgb colour(i) lw 1.4 pt shape(i) ps 0.7 dt 1 + (look[i] - 1) / 7 % 5
}

larger(a, b) = a > b ? a : b
smaller(a, b) = a < b ? a : b
or_zero(c) = valid(c) ? column(c) : 0 # for a column that may be NaN

# The height of the panels, where the legend and the axes take `rest`.
stretch(usual, rest) = wanted_height > 0 ? larger(wanted_height - title_height - rest, 0.4) : \
    usual * smaller(1, width / 6)

# The screen's coordinate of what lies so far below the title.
down(y) = 1 - 1. * (y + title_height) / height

x_label_or(usual) = has_x_label ? given_x_label : usual
y_label_or(usual) = has_y_label ? given_y_label : usual

# `eval start(HEIGHT)` opens the figure. The title is label 999.
terminal(w, h) = format eq 'svg' ? \
    sprintf("svg size %d,%d dynamic font 'sans-serif,%g'", 96 * w + 0.5, 96 * h + 0.5, 11.5 * zoom) : \
  format eq 'png' ? \
    sprintf("pngcairo size %d,%d font 'DejaVu Sans,8.6' fontscale %g linewidth %g pointscale %g dashlength 1", \
            200 * w + 0.5, 200 * h + 0.5, 2.08 * zoom, 2 * zoom, 2 * zoom) : \
    sprintf("pdfcairo size %f,%f font 'DejaVu Sans,8.6' fontscale %g linewidth %g pointscale %g", \
            w, h, 0.75 * zoom, 1.25 * zoom, 0.85 * zoom)
start(h) = sprintf("height = %f; set terminal %s noenhanced background 'white'", h + title_height, \
                   terminal(zoom * width, zoom * (h + title_height))) . \
    (output eq '' ? '' : '; set output output') . \
    (has_title ? '; set label 999 shortened(given_title, width) at screen 0.5, screen down(-0.1) center' : '')

# `eval panel(LEFT, TOP, WIDTH, HEIGHT)` places the next plot, counting from the top left corner.
panel(x, y, w, h) = sprintf('set margins at screen %f, at screen %f, at screen %f, at screen %f', \
    1. * x / width, 1. * (x + w) / width, down(y + h), down(y))

# `eval legend(LINES)` names the policies across the top, with their lines or their marks alone.
legend_column = smaller(0.55 + character * name_width, smaller(3.3, width - 0.2))
legend_columns = smaller(count, larger(1, int((width - 0.2) / legend_column)))
legend_height = line * ((count + legend_columns - 1) / legend_columns) + 0.12
legend_x(i) = 0.5 + legend_column * ((i - 1) % legend_columns - legend_columns / 2.) / width
legend_y(i) = down(0.13 + line * ((i - 1) / legend_columns))
legend_names = 'set for [i = 1:count] label 100 + i fitted(name[i], name_stem[i], legend_column - 0.54) at screen legend_x(i) + 0.38 / width, screen legend_y(i) left'
legend_lines = 'set for [i = 1:count] arrow 100 + i from screen legend_x(i), screen legend_y(i) rto screen 0.32 / width, screen 0 nohead ls i'
legend_marks = 'set for [i = 1:count] label 200 + i "" at screen legend_x(i) + 0.16 / width, screen legend_y(i) point ls i'
legend(lines, marks) = legend_names . (lines ? ';' . legend_lines : '') . (marks ? ';' . legend_marks : '')

# About `n` round ticks over a span.
tick_step(span, n) = (raw = 1. * span / n, ten = 10. ** floor(log10(raw)), \
    ten * (raw / ten > 7 ? 10 : raw / ten > 3 ? 5 : raw / ten > 1.4 ? 2 : 1))

# The same between two ends. A lone tick gives no scale, and a step chosen for 3.4 leaves at least two.
two_or_more(low, high, n) = (step = tick_step(high - low, n), \
    floor(high / step) > ceil(low / step) ? step : tick_step(high - low, 3.4))

# `eval ticks_up_to(TOP, N)` makes the y axis run from 0, with about N ticks such as 20k or 1.5M.
brief(x, top) = x == 0 || top < 5e3 ? sprintf('%g', x) : \
    top < 2e6 ? sprintf('%gk', x / 1e3) : sprintf('%gM', x / 1e6)
ticks_up_to(top, n) = sprintf('unset logscale y; set yrange [0:%g]; y_step = %g; set ytics (); \
    set for [t = 0:%g / y_step] ytics add (brief(t * y_step, %g) t * y_step)', \
    top, larger(top > 2, tick_step(top, n)), top, top)

# `eval log_axis(AXIS, LOW, HIGH, N)` makes an axis logarithmic, with about N ticks.
not_below(low, tick) = tick < low ? 1e-300 : tick
log_axis(axis, low, high, n) = (decades = log10(1. * high / low), \
    sprintf('set logscale %s; set %srange [%g:%g]; set %stics (); ', axis, axis, low, high, axis) . \
    (decades < 0.7 ? \
        sprintf('log_step = %g; set for [t = 0:20] %stics add ((t + floor(%g / log_step) + 1) * log_step)', \
                two_or_more(low, high, larger(n, 2.5)), axis, low) : \
        sprintf('set for [power = %d:%d:%d] for [digit in "%s"] %stics add (not_below(%g, digit * 10. ** power))', \
                int(floor(log10(low))), int(floor(log10(high))), int(ceil(decades / (n + 1))), \
                3 * decades < n + 2 ? '1 2 5' : 2 * decades < n + 1 || decades < 1.2 ? '1 3' : '1', axis, low)))

# `eval positive(DATA, VALUE)` sets `least` and `most` to the ends of the values above 0. With none,
# `most` is 0.
positive(data, value) = sprintf('least = 1e300; most = 0; stats [*:*] [*:*] %s using (v = %s, \
    v == v && v > 0 ? (least = smaller(least, v), most = larger(most, v), 0) : 0) nooutput', data, value)

# A figure of rows has `rows`, and `label` and `heading` for each. `eval headings` writes the headings.
row_pitch(rest) = wanted_height > 0 ? larger(stretch(0, rest + 0.1) / rows, 0.14) : \
    rows > 40 || narrow ? 0.165 : 0.22
headings = "set for [i = 1:rows] label i shortened(heading[i], width - 0.3) \
    at screen (0.1 + has_y_label * line) / width, first i left front textcolor rgb 0x606060; \
    set label 900 given_y_label at screen 0.12 / width, graph 0.5 center rotate by 90"

# About `n` ticks over the time axis. They cut a day into whole parts.
time_ticks(n) = (step = tick_step(last_time - first_time, n), \
    time_label eq 'time (h)' && step >= 5 ? 1.2 * smaller(step, 20) : \
    time_label eq 'time (days)' && step < 0.3 ? 0.25 : step)

set encoding utf8
unset key
set border 3 lc rgb 0x404040 lw 0.8
set tics nomirror out scale 0.5, 0.25 textcolor rgb 0x000000
set format '%.10g'
lift = format eq 'svg' ? 0.4 : 0.15 # its driver leaves more room under an axis
set xtics offset 0, lift
set xlabel offset 0, 2 * lift
set grid ytics lt 1 lc rgb 0xE4E4E4 lw 0.6
set style fill transparent solid 0.2 noborder
set errorbars 0

# A text cut in the middle to fit a length.
shortened(text, length) = (fit = int(length / character), n = strlen(text), \
    n <= fit ? text : text[1:fit / 2] . '…' . text[n - (fit - 1) / 2 + 1:n])

# The same, but by its stem if it has one, so that names which differ in the middle still do.
fitted(text, stem, length) = shortened(stem ne '' && strlen(text) > length / character ? stem : text, length)
