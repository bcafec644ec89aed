# A map for each policy over two keys, on one scale of colour (viridis).
abreast = count == 1 ? 1 : count == 2 || count == 4 || narrow ? 2 : 3
rows = (count + abreast - 1) / abreast
nx = |x_tick|
ny = |y_tick|
left = 0.45 + smaller(character * y_tick_width, 0.25 * width)
right = narrow ? 1.05 : 1.25
wide = (width - left - right - 0.15 * (abreast - 1)) / abreast
slanted = character * (x_tick_width + 1) > wide / nx
below = 0.5 + (slanted ? character * x_tick_width - 0.1 : 0)
y_label_needs = smaller(character * strlen(y_label_or(y_label)) - 0.2, 2.5) / rows - 0.3
tall = wanted_height > 0 ? stretch(0, 0.3 * rows + below) / rows : \
    larger(larger(smaller(0.75 * wide, 3), smaller(ny, 12) * 0.15), y_label_needs)
x_every = ceil(nx * (slanted ? 0.17 : 0.01) / wide)
y_every = ceil(ny * 0.15 / tall)
eval start(rows * (tall + 0.3) + below)

eval positive('$cells', '$4')
logarithmic = log_any && most > least
stats $cells using 4 nooutput
spread = STATS_max > STATS_min ? STATS_max - STATS_min : larger(abs(STATS_max), 1)
set cbrange [STATS_min:STATS_min + spread]
set cbtics tick_step(spread, larger(2.5, tall / 0.35))
if (logarithmic) { eval log_axis('cb', least, most, tall / 0.35) }
is_light(x) = logarithmic ? x > least * (most / least) ** 0.55 : x > STATS_min + 0.55 * spread
set palette defined (0 '#440154', 1 '#3B528B', 2 '#21918C', 3 '#5EC962', 4 '#FDE725')
shown(x) = abs(x) >= 1000 ? sprintf('%.0f', x) : sprintf('%.3g', x)
numbered = wide / nx > character * (strlen(shown(STATS_max)) + 1.5) && tall / ny > 0.16

set multiplot
unset grid
unset border
set tics scale 0
set style fill solid 1 noborder
set xrange [0.5:nx + 0.5]
set yrange [0.5:ny + 0.5]
if (slanted) { set xtics rotate by 90 right }
middle = 0.14 + rows * (tall + 0.3) / 2
set label 2 x_label_or(x_label) at screen (left + width - right) / 2 / width, screen 0.14 / height center
set label 3 y_label_or(shortened(y_label, 2 * middle)) \
    at screen 0.14 / width, screen down(middle) center rotate by 90
beside_bar = strlen(metric_label) * character < tall + 0.5
set label 4 shortened(metric_label, 2 * middle + 0.3) \
    at screen 1 - 0.14 / width, screen down(beside_bar ? 0.28 + tall / 2 : middle + 0.15) center rotate by 90
do for [i = 1:count] {
    across = (i - 1) % abreast
    top = 0.28 + (i - 1) / abreast * (tall + 0.3)
    eval panel(left + across * (wide + 0.15), top, wide, tall)
    set label 1 fitted(name[i], name_stem[i], wide) at graph 0.5, screen down(top - 0.12) center
    if (i == 1) {
        set colorbox user origin screen 1 - (right - 0.1) / width, screen down(top + tall) \
            size screen 0.13 / width, screen tall / height noborder
    } else {
        unset colorbox
    }
    plot x_tick every x_every using 1:(1):xtic((i > count - abreast) ? x_tick[int($1)] : '') with dots lc rgb clear, \
         y_tick every y_every using (1):1:ytic((across == 0) ? fitted(y_tick[int($1)], y_tick_stem[int($1)], left - 0.44) : '') with dots lc rgb clear, \
         $cells using 2:($1 == i ? $3 : NaN):(0.5):(0.5):4 with boxxyerror lc palette, \
         for [n = 1:numbered] $cells using 2:($1 == i ? $3 : NaN):(shown($4)) \
             :(is_light($4) ? 0x000000 : 0xFFFFFF) with labels tc rgb variable
    unset label
}
unset multiplot
